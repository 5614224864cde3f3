#include "jvm/hotspot.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static void *hotspot;

bool gs_open_hotspot(JavaVM *vm) {
  Dl_info library;
  return hotspot || (dladdr((const void *)(*vm)->GetEnv, &library) &&
                     (hotspot = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD)));
}

void *gs_hotspot_symbol(const char *name) {
  void *found = dlsym(hotspot, name);
  if (!found) dlerror();  // or the application would read our error as its own
  return found;
}

// Such as gHotSpotVMStructEntryArrayStride, from "Struct" and "EntryArrayStride".
static uint64_t exported(const char *table, const char *part) {
  char name[64];
  snprintf(name, sizeof name, "gHotSpotVM%s%s", table, part);
  const uint64_t *value = gs_hotspot_symbol(name);
  return value ? *value : 0;
}

static const char *text_at(const char *place) { return *(const char *const *)place; }

// Returns a column of the row with these names. A table ends with a row that has no name.
static const void *find(const char *table, const char *type, const char *name, const char *column) {
  const char *row = (const char *)exported(table, "s");
  uint64_t stride = exported(table, "EntryArrayStride");
  uint64_t type_at = type ? exported(table, "EntryTypeNameOffset") : 0;
  uint64_t name_at = exported(table, type ? "EntryFieldNameOffset" : "EntryNameOffset");
  for (; row && stride && text_at(row + name_at); row += stride) {
    if (!strcmp(text_at(row + name_at), name) && (!type || !strcmp(text_at(row + type_at), type))) {
      return row + exported(table, column);
    }
  }
  return NULL;
}

ptrdiff_t gs_hotspot_offset(const char *type, const char *field) {
  const int64_t *offset = find("Struct", type, field, "EntryOffsetOffset");
  return offset ? *offset : 0;
}

uintptr_t gs_hotspot_static(const char *type, const char *field) {
  const uintptr_t *const *address = find("Struct", type, field, "EntryAddressOffset");
  return address && *address ? **address : 0;
}

int32_t gs_hotspot_constant(const char *name) {
  const int32_t *value = find("IntConstant", NULL, name, "EntryValueOffset");
  return value ? *value : 0;
}
