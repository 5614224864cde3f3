// A record's attributes. A back end declares its own, and the Java side learns of them by itself:
//
//   static gs_field VGPRS = {.attribute = "gpu.kernel.vgpr_count", .type = GS_INTEGER};
//   gs_put(&record, &VGPRS, count);
#ifndef GPUSPAN_RECORD_FIELDS_H
#define GPUSPAN_RECORD_FIELDS_H

#include "record/record.h"

// GS_STRING takes a gs_name, GS_HEX is shown as 0x..., and GS_INTEGERS is put once per element.
typedef enum { GS_INTEGER = 1, GS_INTEGERS, GS_STRING, GS_BOOLEAN, GS_HEX } gs_field_type;

typedef struct {
  const char *attribute;
  gs_field_type type;
  _Atomic uint8_t key;  // given at first use
} gs_field;

// The fields that the pipeline reads have fixed keys, which Record.java repeats.
#define GS_SHARED_FIELDS(X)                                      \
  X(1, KERNEL_NAME, "gpu.kernel.name", GS_STRING)                \
  X(2, COPY_BYTES, "gpu.copy.bytes", GS_INTEGER)                 \
  X(3, COPY_DIRECTION, "gpu.copy.direction", GS_STRING)          \
  X(4, QUEUE_WAIT, "gpu.queue.wait_ns", GS_INTEGER)              \
  X(5, DEVICE_IDENTITY, "gpu.device", GS_STRING)                 \
  X(6, MEMORY_BYTES, "gpu.memory.bytes", GS_INTEGER)             \
  X(7, GRID_SIZE, "gpu.kernel.grid_size", GS_INTEGERS)           \
  X(8, WORKGROUP_SIZE, "gpu.kernel.workgroup_size", GS_INTEGERS) \
  X(9, QUEUE_ID, "gpu.queue.id", GS_INTEGER)                     \
  X(10, PROGRAM_HASH, "gpu.program.hash", GS_INTEGER)            \
  X(11, SITE, "code", GS_INTEGER)                                \
  X(12, OS_THREAD, "thread.os_id", GS_INTEGER)                   \
  X(13, OWNER_UNKNOWN, "gpuspan.owner_unknown", GS_BOOLEAN)

// Those that several back ends write. They get their keys at first use.
#define GS_COMMON_FIELDS(X)                            \
  X(0, MEMORY_PINNED, "gpu.memory.pinned", GS_BOOLEAN) \
  X(0, MEMORY_ADDRESS, "gpu.memory.address", GS_HEX)   \
  X(0, LDS_BYTES, "gpu.kernel.lds_bytes", GS_INTEGER)  \
  X(0, SCRATCH_BYTES, "gpu.kernel.scratch_bytes", GS_INTEGER)

#define GS_DECLARE_FIELD(key, name, attribute, type) extern gs_field GS_##name;
GS_SHARED_FIELDS(GS_DECLARE_FIELD)
GS_COMMON_FIELDS(GS_DECLARE_FIELD)

#define GS_HOST_TO_DEVICE GS_NAME("host_to_device")
#define GS_DEVICE_TO_HOST GS_NAME("device_to_host")
#define GS_DEVICE_TO_DEVICE GS_NAME("device_to_device")

// The largest value of a field. Mask a hash with it.
#define GS_MAX_VALUE ((INT64_C(1) << 55) - 1)

// Gives the field its key. Returns 0 once 255 fields exist.
uint8_t gs_field_register(gs_field *field);

// Returns the field with this key, or NULL.
const gs_field *gs_field_of(uint8_t key);

// Adds an attribute. A value that does not fit, or the string 0, is left out, never altered.
static inline void gs_put(gs_record *record, gs_field *field, int64_t value) {
  uint8_t key = atomic_load_explicit(&field->key, memory_order_acquire);
  if (!key && !(key = gs_field_register(field))) return;
  if (record->field_count == GS_MAX_FIELDS || value > GS_MAX_VALUE || value < -GS_MAX_VALUE) return;
  if (!value && field->type == GS_STRING) return;
  record->fields[record->field_count++] = (uint64_t)key << 56 | ((uint64_t)value << 8 >> 8);
}

#define GS_ABSENT INT64_MIN

// The field's first value in a native record, or GS_ABSENT.
static inline int64_t gs_get(const gs_record *record, gs_field *field) {
  uint8_t key = atomic_load_explicit(&field->key, memory_order_relaxed);
  for (unsigned i = 0; i < record->field_count; i++) {
    if (record->fields[i] >> 56 == key) return (int64_t)(record->fields[i] << 8) >> 8;
  }
  return GS_ABSENT;
}

// The same for a string, or 0.
static inline gs_name gs_name_in(const gs_record *record, gs_field *field) {
  return (gs_name)gs_get(record, field);
}

#endif
