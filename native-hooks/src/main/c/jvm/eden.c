#include "jvm/eden.h"

#include <string.h>

#include "jvm/hotspot.h"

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

static jlong (*total_memory)(void), (*free_memory)(void), (*max_memory)(void);
static const volatile int64_t *capacity, *others_used[3], *survivors;
static int64_t region;

static const void *counter(const prologue *all, const char *name) {
  const char *at = (const char *)all + all->first_at;
  for (int i = 0; i < all->count; i++, at += ((const entry *)at)->length) {
    const entry *one = (const entry *)at;
    if (!strcmp(at + one->name_at, name)) return at + one->data_at;
  }
  return NULL;
}

bool gs_find_eden(JavaVM *vm, int java_version) {
  if (!gs_open_hotspot(vm)) return false;
  const prologue *all = (const prologue *)gs_hotspot_static("PerfMemory", "_prologue");
  const char *policy = all && all->major == 2 ? counter(all, "sun.gc.policy.name") : NULL;
  if (!policy) return false;
  if (!strcmp(policy, "GarbageFirst") &&
      (java_version >= G1_PINS_REGIONS_SINCE ||
       !(region = gs_hotspot_static("HeapRegion", "GrainBytes")))) {
    return false;
  }
  return (total_memory = gs_hotspot_symbol("JVM_TotalMemory")) &&
         (free_memory = gs_hotspot_symbol("JVM_FreeMemory")) &&
         (max_memory = gs_hotspot_symbol("JVM_MaxMemory")) &&
         (capacity = counter(all, "sun.gc.generation.0.space.0.capacity")) &&
         (survivors = counter(all, "sun.gc.generation.0.space.2.capacity")) &&
         (others_used[0] = counter(all, "sun.gc.generation.0.space.1.used")) &&
         (others_used[1] = counter(all, "sun.gc.generation.0.space.2.used")) &&
         (others_used[2] = counter(all, "sun.gc.generation.1.space.0.used"));
}

gs_eden gs_read_eden(void) {
  // Eden's own counter lags, under G1 by up to two regions. The others change only when they must.
  int64_t outside = *others_used[0] + *others_used[1] + *others_used[2];
  int64_t used = total_memory() - free_memory() - outside, size = *capacity;
  // G1's figure includes a twentieth that it gives only once a collection is due.
  if (region) size -= region * (((size + *survivors) / region + 20) / 21);
  return (gs_eden){size - used, size, outside > max_memory() / 4 * 3};
}
