#include "jvm/eden.h"

#include <dlfcn.h>
#include <string.h>

// The starts of HotSpot's PerfDataPrologue and PerfDataEntry, which monitoring tools rely on.
typedef struct {
  int32_t magic;
  int8_t byte_order, major, minor, accessible;
  int32_t used, overflow;
  int64_t changed;
  int32_t first_at, count;
} prologue;

typedef struct {
  int32_t length, name_at, vector_length;
  int8_t type, flags, units, variability;
  int32_t data_at;
} entry;

enum { G1_PINS_REGIONS_SINCE = 22 };

static void *hotspot;
static jlong (*total_memory)(void), (*free_memory)(void), (*max_memory)(void);
static const volatile int64_t *capacity, *eden_used, *others_used[3], *survivors, *collections;
static int64_t region;

static uint64_t exported(const char *name) {
  const uint64_t *value = dlsym(hotspot, name);
  return value ? *value : 0;
}

static uintptr_t static_field(const char *type, const char *field) {
  const char *row = (const char *)exported("gHotSpotVMStructs");
  uint64_t stride = exported("gHotSpotVMStructEntryArrayStride");
  uint64_t type_at = exported("gHotSpotVMStructEntryTypeNameOffset");
  uint64_t field_at = exported("gHotSpotVMStructEntryFieldNameOffset");
  for (; row && stride && *(char **)(row + type_at); row += stride) {
    if (!strcmp(*(char **)(row + type_at), type) && !strcmp(*(char **)(row + field_at), field)) {
      return **(uintptr_t **)(row + exported("gHotSpotVMStructEntryAddressOffset"));
    }
  }
  return 0;
}

static const void *counter(const prologue *all, const char *name) {
  const char *at = (const char *)all + all->first_at;
  for (int i = 0; i < all->count; i++, at += ((const entry *)at)->length) {
    const entry *one = (const entry *)at;
    if (!strcmp(at + one->name_at, name)) return at + one->data_at;
  }
  return NULL;
}

bool gs_find_eden(JavaVM *vm, int java_version) {
  Dl_info library;
  if (!dladdr((const void *)(*vm)->GetEnv, &library) ||
      !(hotspot = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD))) {
    return false;
  }
  const prologue *all = (const prologue *)static_field("PerfMemory", "_prologue");
  const char *policy = all && all->major == 2 ? counter(all, "sun.gc.policy.name") : NULL;
  if (!policy) return false;
  if (!strcmp(policy, "GarbageFirst") && (java_version >= G1_PINS_REGIONS_SINCE ||
                                          !(region = static_field("HeapRegion", "GrainBytes")))) {
    return false;
  }
  return (total_memory = dlsym(hotspot, "JVM_TotalMemory")) &&
         (free_memory = dlsym(hotspot, "JVM_FreeMemory")) &&
         (max_memory = dlsym(hotspot, "JVM_MaxMemory")) &&
         (capacity = counter(all, "sun.gc.generation.0.space.0.capacity")) &&
         (eden_used = counter(all, "sun.gc.generation.0.space.0.used")) &&
         (collections = counter(all, "sun.gc.collector.0.invocations")) &&
         (survivors = counter(all, "sun.gc.generation.0.space.2.capacity")) &&
         (others_used[0] = counter(all, "sun.gc.generation.0.space.1.used")) &&
         (others_used[1] = counter(all, "sun.gc.generation.0.space.2.used")) &&
         (others_used[2] = counter(all, "sun.gc.generation.1.space.0.used"));
}

int64_t gs_heap_used(void) { return total_memory() - free_memory(); }

gs_eden gs_read_eden(void) {
  int64_t heap = gs_heap_used(), size = *capacity, used = *eden_used;
  if (region) {
    // Left out: the region in use, and the 5% that G1 gives only once a collection is due.
    size -= region * (1 + ((size + *survivors) / region + 20) / 21);
  } else {
    used = heap - *others_used[0] - *others_used[1] - *others_used[2];  // its own counter lags
  }
  return (gs_eden){size - used, size,         region,
                   heap,        *collections, heap - used > max_memory() / 4 * 3};
}
