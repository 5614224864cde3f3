#include "record/fields.h"

#define DEFINE(number, name, text, kind) \
  gs_field GS_##name = {.attribute = text, .type = kind, .key = number};
GS_SHARED_FIELDS(DEFINE)
GS_COMMON_FIELDS(DEFINE)

#define LIST(number, name, text, kind) [number] = &GS_##name,
static gs_field *_Atomic fields[UINT8_MAX + 1] = {GS_SHARED_FIELDS(LIST)};

__attribute__((noinline)) uint8_t gs_field_register(gs_field *field) {
  for (unsigned key = 1; key <= UINT8_MAX; key++) {
    gs_field *holder = NULL;
    if (atomic_compare_exchange_strong(&fields[key], &holder, field) || holder == field) {
      atomic_store(&field->key, key);
      return key;
    }
  }
  return 0;
}

const gs_field *gs_field_of(uint8_t key) { return atomic_load(&fields[key]); }
