#include "batches/long_work.h"

#include <pthread.h>

#include "record/fields.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t count, latest_end;
static struct {
  gs_long_work work;
  uint64_t latest_end;  // of this and all before it
} recent[GS_MAX_LONG_WORK];

void gs_note_long_work(const gs_record *work, const gs_span_place *place) {
  gs_long_work added = {work->start,
                        work->end,
                        work->name,
                        gs_name_in(work, &GS_KERNEL_NAME),
                        gs_name_in(work, &GS_DEVICE_IDENTITY),
                        (uint64_t)gs_get(work, &GS_QUEUE_ID),
                        *place};
  pthread_mutex_lock(&lock);
  if (work->end > latest_end) latest_end = work->end;
  recent[count % GS_MAX_LONG_WORK].work = added;
  recent[count++ % GS_MAX_LONG_WORK].latest_end = latest_end;
  pthread_mutex_unlock(&lock);
}

size_t gs_long_work_within(uint64_t start, uint64_t end, gs_long_work found[GS_MAX_LONG_WORK]) {
  size_t length = 0;
  pthread_mutex_lock(&lock);
  for (uint64_t age = 1; age <= count && age <= GS_MAX_LONG_WORK; age++) {
    if (recent[(count - age) % GS_MAX_LONG_WORK].latest_end <= start) break;
    const gs_long_work *work = &recent[(count - age) % GS_MAX_LONG_WORK].work;
    if (work->start < end && work->end > start) found[length++] = *work;
  }
  pthread_mutex_unlock(&lock);
  return length;
}
