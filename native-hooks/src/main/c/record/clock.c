#include "record/clock.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  MEASURING_NS = 250 * 1000 * 1000,  // which gives the rate to about one part in a million
  PRECISE_NS = 300,
  TOLERANCE_NS = 100 * 1000,  // beside the 500 parts in a million by which NTP may slew
};
#define UNSCALED (UINT64_C(1) << 32)

_Atomic uint64_t gs_clock_scale, gs_clock_counter_origin;
static _Atomic uint64_t system_origin;

static uint64_t monotonic(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

__attribute__((noinline)) uint64_t gs_system_now(void) {
  return monotonic() + atomic_load_explicit(&system_origin, memory_order_relaxed);
}

// The kernel chooses the counter only if it is steady, and the same on all processors.
static bool kernel_trusts_counter(void) {
  char name[8] = "";
  int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                  O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  bool trusted = read(file, name, sizeof name - 1) > 0 && !strcmp(name, "tsc\n");
  close(file);
  return trusted && gs_scaled_counter(UNSCALED);
}

typedef struct {
  uint64_t ticks, ns;
} moment;

static bool read_both(moment *both) {
  for (int attempt = 0; attempt < 8; attempt++) {
    uint64_t before = monotonic(), ticks = gs_scaled_counter(UNSCALED),
             spread = monotonic() - before;
    *both = (moment){ticks, before + spread / 2};
    if (spread < PRECISE_NS) return true;
  }
  return false;
}

static uint64_t scaled(uint64_t ticks, uint64_t scale) {
  return (uint64_t)((unsigned __int128)ticks * scale >> 32);
}

void gs_clock_check(void) {
  static enum { UNKNOWN, MEASURING, IN_USE, UNFIT } state;
  static moment last;
  moment now;
  if (state == UNKNOWN && !kernel_trusts_counter()) state = UNFIT;
  if (state == UNFIT || !read_both(&now)) return;
  uint64_t elapsed = now.ns - last.ns, scale = gs_clock_scale;
  if (state == UNKNOWN || now.ticks <= last.ticks) {
    if (state != IN_USE) state = MEASURING;
  } else if (state == MEASURING) {
    if (elapsed < MEASURING_NS) return;
    scale = (uint64_t)(((unsigned __int128)elapsed << 32) / (now.ticks - last.ticks));
    gs_clock_counter_origin = now.ns - scaled(now.ticks, scale);
    gs_clock_scale = scale;
    state = IN_USE;
  }
  if (state == IN_USE && (uint64_t)llabs((int64_t)(scaled(now.ticks - last.ticks, scale) -
                                                   elapsed)) > TOLERANCE_NS + elapsed / 1000) {
    // Times that have been given out stay in the past, or limits and timers would wait for them.
    moment ahead =
        (int64_t)(scaled(now.ticks, scale) - scaled(last.ticks, scale) - elapsed) > 0 ? now : last;
    system_origin = scaled(ahead.ticks, scale) + gs_clock_counter_origin - ahead.ns;
    gs_clock_scale = 0;
    state = UNFIT;
  }
  last = now;
}
