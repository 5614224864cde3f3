// Reads back what the hooks wrote.
#ifndef GPUSPAN_TEST_ROCM_RECORDS_H
#define GPUSPAN_TEST_ROCM_RECORDS_H

#include "record/trace.h"

enum { ABSENT = -1 };

extern gs_record *records;
extern size_t record_count;

void start_all_layers(void);

// Polls the back ends, then replaces `records` with all that has been written since the last time.
void collect(void);

size_t count_named(const char *name);
const gs_record *only(const char *name);
int64_t number_in(const gs_record *record, const char *attribute);
bool has_text(const gs_record *record, const char *attribute, const char *text);
bool is_text(gs_name name, const char *text);

// Holds back standard error, until the second function says whether it got one line, with `text`.
void listen_for_notices(void);
bool only_notice_has(const char *text);

#endif
