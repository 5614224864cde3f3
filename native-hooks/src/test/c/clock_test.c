// The clock, on a counter and a system clock that the test moves. This has its own copy of clock.c.
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "support/check.h"
#include "support/run.h"

#define SECOND INT64_C(1000000000)

static int64_t counter = 50000 * SECOND, system_ns = 100 * SECOND;

#define __builtin_ia32_rdtsc() ((uint64_t)counter)
#define clock_gettime(id, out) (*(out) = (struct timespec){system_ns / SECOND, system_ns % SECOND})
#define open(path, flags) open("/dev/null", flags)
#define read(file, text, size) (memcpy(text, "tsc\n", 5) != NULL)
#define gs_clock_scale own_scale
#define gs_clock_counter_origin own_counter_origin
#define gs_system_now own_system_now
#define gs_clock_check own_check
#include "record/clock.c"

static void pass(int64_t counter_ns, int64_t ns) {
  counter += 2 * counter_ns;
  system_ns += ns;
}

static void start_on_the_counter(void) {
  gs_clock_check();
  pass(SECOND, SECOND);
  gs_clock_check();
  CHECK(gs_clock_scale && gs_now() == (uint64_t)system_ns);
}

static void after_a_suspend_it_does_not_step_back(void) {
  start_on_the_counter();
  pass(3600 * SECOND, 1000);
  uint64_t given_out = gs_now();
  gs_clock_check();
  pass(0, 5);
  CHECK(!gs_clock_scale && gs_now() == given_out + 5);
}

static void nor_after_the_counter_was_reset(void) {
  start_on_the_counter();
  uint64_t given_out = gs_now();
  pass(-3600 * SECOND, 1000);
  gs_clock_check();
  CHECK(!gs_clock_scale && gs_now() == given_out + 1000);
}

int main(void) {
  RUN(after_a_suspend_it_does_not_step_back);
  RUN(nor_after_the_counter_was_reset);
  return summarise_tests();
}
