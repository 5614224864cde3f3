#include "backends/ranges/strings.h"

#include "record/loss.h"
#include "tables/interner.h"

// One byte more than a name keeps, so that a cut can be moved to the start of its character.
enum { MAX_BYTES = GS_MAX_RANGE_NAME + 1, ARENA_BYTES = 2 << 20, SLOTS = 1 << 16 };

static char arena[ARENA_BYTES];
static _Atomic uint32_t slots[SLOTS];
static gs_interner strings = {arena, slots, .slot_count = SLOTS};

const char *gs_register_string(const char *text) {
  if (!text) return NULL;
  uint32_t offset =
      gs_intern_in(&strings, text, strnlen(text, MAX_BYTES), ARENA_BYTES, SLOTS / 2, NULL);
  if (offset) return arena + offset;
  GS_NOTICE_ONCE("too many strings are registered with NVTX; ranges that use new ones are unnamed");
  return NULL;
}

const char *gs_registered_string(const void *handle) {
  return (uintptr_t)handle - (uintptr_t)arena < ARENA_BYTES ? handle : NULL;
}

const char *gs_narrow(const wchar_t *text, char out[GS_MAX_RANGE_NAME + 1]) {
  static const uint8_t LEADS[] = {0, 0xc0, 0xe0, 0xf0};
  if (!text) return NULL;
  size_t length = 0;
  for (; *text; text++) {
    uint32_t code = *text;
    if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) code = 0xfffd;
    unsigned more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    if (length + more >= GS_MAX_RANGE_NAME) break;
    out[length++] = LEADS[more] | code >> 6 * more;
    while (more--) out[length++] = 0x80 | (code >> 6 * more & 0x3f);
  }
  out[length] = 0;
  return out;
}
