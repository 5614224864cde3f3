#include "record/names.h"

#include "flight/texts.h"
#include "record/loss.h"
#include "tables/interner.h"

enum {
  ARENA_BYTES = 8 << 20,
  SLOTS = 1 << 18,
  MAX_NAMES = SLOTS / 2,
  BYTES_FOR_CONSTANTS = 256 << 10,
  NAMES_FOR_CONSTANTS = 8192,
};

static char arena[ARENA_BYTES];
static _Atomic uint32_t slots[SLOTS];
static gs_interner names = {arena, slots, .slot_count = SLOTS};

static void publish(uint32_t id, const char *text, size_t length) {
  gs_flight_add_text(id, text, length, false);
}

static void publish_constant(uint32_t id, const char *text, size_t length) {
  gs_flight_add_text(id, text, length, true);
}

__attribute__((noinline)) static gs_name intern(const char *text, uint32_t bytes, uint32_t count,
                                                gs_text_listener *listener) {
  if (!text) return 0;
  gs_name name =
      gs_intern_in(&names, text, strnlen(text, GS_MAX_NAME_BYTES), bytes, count, listener);
  if (!name)
    GS_NOTICE_ONCE("too many distinct names; further new kernels are traced without theirs");
  return name;
}

gs_name gs_intern(const char *text) {
  return intern(text, ARENA_BYTES - BYTES_FOR_CONSTANTS, MAX_NAMES - NAMES_FOR_CONSTANTS, publish);
}

gs_name gs_intern_constant(const char *text) {
  return intern(text, ARENA_BYTES, MAX_NAMES, publish_constant);
}

const char *gs_name_text(gs_name name) { return name && name < ARENA_BYTES ? arena + name : NULL; }
