// Recent device work that was long enough for other work to wait behind it, whatever its batch.
// LongWork.java mirrors gs_long_work.
#ifndef GPUSPAN_BATCHES_LONG_WORK_H
#define GPUSPAN_BATCHES_LONG_WORK_H

#include "record/record.h"
#include "sampling/requests.h"

enum { GS_LONG_WORK_NS = 20 * 1000, GS_MAX_LONG_WORK = 4096 };

// Where a device record's span is. The batch is 0 unless it is kept.
typedef struct {
  uint64_t batch;
  uint32_t index;             // among the batch's device records
  uint32_t is_only_captured;  // so the usual destinations lack it
  gs_context context;
} gs_span_place;

typedef struct {
  uint64_t start, end, name, kernel, device, queue;
  gs_span_place place;
} gs_long_work;

void gs_note_long_work(const gs_record *work, const gs_span_place *place);

// Finds what overlaps a time, latest first. Returns how many there are.
size_t gs_long_work_within(uint64_t start, uint64_t end, gs_long_work found[GS_MAX_LONG_WORK]);

#endif
