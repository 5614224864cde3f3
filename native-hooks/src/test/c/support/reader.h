// Reads back what was recorded, as the drain thread does. It is for one thread at a time.
#ifndef GPUSPAN_TEST_SUPPORT_READER_H
#define GPUSPAN_TEST_SUPPORT_READER_H

#include "device/work.h"

#define ALL_LAYERS (1u << GS_JAVA | 1u << GS_API | 1u << GS_DEVICE | 1u << GS_DRIVER)

// Starts the library so that it keeps every batch.
void start_recording(unsigned layers, size_t buffer_bytes, const char *options);

// What has been read since the last forget(). A batch that comes again adds its header again, but
// only its new records.
extern gs_record records[];
extern gs_batch_header headers[];
extern size_t record_count, header_count;

void forget(void);

// One pass of gs_batch_read_next. Each kept batch must account for all of its spans.
void read_batches(uint64_t overdue);

// All of gs_lanes_read_next_unfinished.
void read_unfinished(void);

// Closes the batch of each thread that is not inside a call, and reads all that there is.
void flush(void);

// Forgets, polls the back ends and flushes.
void collect(void);

// The spans of all the batches that have come for the last time. It is never forgotten.
uint64_t spans_handed_on(void);

uint64_t all_losses(void);

// Records

bool is_text(gs_name name, const char *text);
size_t count_named(const char *name);
size_t count_in(gs_layer layer);

// NULL if there are too few.
const gs_record *nth(const char *name, size_t skipped);
const gs_record *only(const char *name);

const gs_batch_header *header_of(const gs_record *record);
const char *message_of(const gs_record *record);

// Both return GS_ABSENT if there is none.
int64_t number_in(const gs_record *record, const char *attribute);
int64_t element_in(const gs_record *record, const char *attribute, int skipped);
bool has_text(const gs_record *record, const char *attribute, const char *text);

// Whether the batches look so, as in "write CL.launch(launch(a)) | 7>finish". The 7 is the
// application's span. It prints them if not.
bool trees_are(const char *expected);

// Metrics

// Reads them all anew. NULL if there is no such series; a NULL `subject` is none.
const gs_point *series(gs_metric metric, gs_api api, const char *subject);

uint64_t count_of(const gs_point *point);
int64_t memory_allocated(gs_api api);

#endif
