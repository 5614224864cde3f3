// The application's latest spans in which a batch has opened. Java asks as a span ends, since the
// drain thread may see the batch only a second later, and Java sees no call of an unbound library.
#ifndef GPUSPAN_SAMPLING_WORKING_SPANS_H
#define GPUSPAN_SAMPLING_WORKING_SPANS_H

#include <stdbool.h>

#include "sampling/requests.h"

// Nothing is noted unless this is on.
void gs_follow_working_spans(bool on);

// For a batch that opens. Only a span that the application has sampled is noted.
void gs_note_working_span(const gs_context *context, uint64_t now);

bool gs_is_working_span(uint64_t trace_low, uint64_t span);

#endif
