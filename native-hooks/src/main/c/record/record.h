// The record: what a hook writes and the drain thread reads. Records.java mirrors this layout, and
// RecordLayoutTest holds the two together.
//
//   word 0   layer:8 api:8 operation:8 flags:8 field_count:16 message_bytes:16
//   word 1   name:32 error:32         string ids; 0 is none
//   word 2   id                       unique in the process
//   word 3   parent                   id of the enclosing or enqueuing call, or 0
//   word 4   lane                     the calling thread: its OS id, or a virtual thread's tag
//   word 5   start                    CLOCK_MONOTONIC, ns
//   word 6   end
//   word 7   written                  when it entered its ring; the drain merges rings by this
//   word 8   pending                  how many device records will name it as their parent
//   then     field_count words        key:8 value:56; an array repeats its key
//   then     message_bytes of UTF-8   the failure's description, padded to a whole word
#ifndef GPUSPAN_RECORD_RECORD_H
#define GPUSPAN_RECORD_RECORD_H

#include <stddef.h>
#include <stdint.h>

#include "record/names.h"

typedef enum { GS_JAVA = 1, GS_API, GS_DEVICE, GS_DRIVER, GS_JVM } gs_layer;

typedef enum { GS_OPENCL = 1, GS_HIP, GS_HSA, GS_CUDA, GS_KFD, GS_DRM, GS_NVIDIA } gs_api;

typedef enum { GS_OTHER, GS_LAUNCH, GS_COPY, GS_SYNC, GS_ALLOC, GS_FREE, GS_BUILD } gs_operation;

enum {
  // The call waited for device work, so it ends its batch. A blocking upload does not set this.
  GS_SYNCHRONISES = 1,
  // Not a span. It feeds the metrics and, on the device layer, settles one pending record.
  GS_NO_SPAN = 2,
  // A device record that settles nothing, for work of unknown length such as a graph. The call
  // expects one record, and a GS_NO_SPAN record follows the last of these.
  GS_MORE_FOLLOWS = 4,
};

enum { GS_HEADER_WORDS = 9, GS_MAX_FIELDS = 23, GS_MAX_MESSAGE_BYTES = 7680 };

typedef struct {
  uint8_t layer, api, operation, flags;
  uint16_t field_count, message_bytes;
  gs_name name, error;
  uint64_t id, parent, lane, start, end, written, pending;
  uint64_t fields[GS_MAX_FIELDS];
} gs_record;

_Static_assert(offsetof(gs_record, fields) == GS_HEADER_WORDS * 8, "header layout");
_Static_assert(sizeof(gs_record) == 256, "record size");

static inline size_t gs_record_words(const gs_record *record) {
  return GS_HEADER_WORDS + record->field_count + (record->message_bytes + 7u) / 8;
}

#endif
