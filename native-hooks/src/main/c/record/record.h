// The record of one call or one piece of device work. Record.java mirrors this layout, and
// RecordLayoutTest holds the two together.
//
//   word 0   layer:8 api:8 operation:8 flags:8 field_count:16 message_bytes:16
//   word 1   name:32 error:32         string ids; 0 is none
//   word 2   id                       unique in the process; 0 for device work
//   word 3   parent                   id of the enclosing or enqueuing call, or 0
//   word 4   start                    by record/clock.h
//   word 5   end
//   then     field_count words        key:8 value:56; an array repeats its key
//   then     message_bytes of UTF-8   about the failure (calls/blame.h), padded to a whole word
//
// In place of keyed fields, a java record has three words: site:32 details:32, the thread's id, and
// its name. Those and its name and error are numbers that only the Java side can read.
//
// A stack is a chatty jvm record beneath its call. Its message is its frames' symbols, 32 bits
// each, and its name is 1 if it is whole, or 0 if it has only the first few.
//
// A range's message is its name, a zero byte and its domain. Its end is in a chatty range record
// beneath it, if the batch has lasted so long, whose name is 1 if this is only a part of the range.
#ifndef GPUSPAN_RECORD_RECORD_H
#define GPUSPAN_RECORD_RECORD_H

#include <stddef.h>
#include <stdint.h>

#include "record/names.h"

typedef enum { GS_JAVA = 1, GS_API, GS_DEVICE, GS_DRIVER, GS_JVM, GS_RANGE } gs_layer;

// The flight recorder's file holds these numbers, so a new one goes last, and into Record.APIS.
typedef enum {
  GS_OPENCL = 1,
  GS_HIP,
  GS_HSA,
  GS_CUDA,
  GS_KFD,
  GS_DRM,
  GS_NVIDIA,
  GS_NVTX,
  GS_ROCTX
} gs_api;

enum { GS_MAX_APIS = 32 };

typedef enum { GS_OTHER, GS_LAUNCH, GS_COPY, GS_SYNC, GS_ALLOC, GS_FREE, GS_BUILD } gs_operation;

enum {
  // The call waited for device work, so it ends its batch. A blocking upload does not set this.
  GS_SYNCHRONISES = 1,
  // A java call that is a span only if it failed. It is recorded when it has children.
  GS_CHATTY = 2,
  // A device record that settles nothing, for work of unknown length such as a graph. The call
  // expects one record, and gs_settle follows the last of these.
  GS_MORE_FOLLOWS = 4,
  // A copy that is known to be no download, before its direction can be put.
  GS_NO_DOWNLOAD = 8,
  // A java call whose work left the device for Java threads.
  GS_FELL_BACK = 16,
  // The call's command starts only after other events.
  GS_HAS_WAIT_LIST = 32,
  // A java call that does its work through any number of GPU calls.
  GS_OF_LIBRARY = 64,
  // Such a call that is known to have made none.
  GS_USED_NO_GPU = 128,
};

enum { GS_HEADER_WORDS = 6, GS_JAVA_FIELDS = 3, GS_MAX_FIELDS = 26, GS_MAX_MESSAGE_BYTES = 7680 };

typedef struct {
  uint8_t layer, api, operation, flags;
  uint16_t field_count, message_bytes;
  gs_name name, error;
  uint64_t id, parent, start, end;
  uint64_t fields[GS_MAX_FIELDS];
} gs_record;

_Static_assert(offsetof(gs_record, fields) == GS_HEADER_WORDS * 8, "header layout");
_Static_assert(sizeof(gs_record) == 256, "record size");

static inline void gs_start_record(gs_record *record, gs_layer layer, gs_api api,
                                   gs_operation operation, gs_name name) {
  __builtin_memset(record, 0, offsetof(gs_record, fields));
  record->layer = layer;
  record->api = api;
  record->operation = operation;
  record->name = name;
}

static inline size_t gs_record_words(const gs_record *record) {
  return GS_HEADER_WORDS + record->field_count + (record->message_bytes + 7u) / 8;
}

#endif
