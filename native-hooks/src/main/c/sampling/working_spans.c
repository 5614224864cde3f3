#include "sampling/working_spans.h"

#include "tables/handle_map.h"
#include "tables/hash.h"

static atomic_bool is_on;
static gs_handle_map spans;  // to the time of their first batch

static const void *key_of(uint64_t trace_low, uint64_t span) {
  return (const void *)(gs_mix(span ^ gs_mix(trace_low)) | 2);
}

static int64_t age(uint64_t time, uint64_t newest_time) { return (int64_t)(newest_time - time); }

void gs_follow_working_spans(bool on) { is_on = on; }

void gs_note_working_span(const gs_context *context, uint64_t now) {
  if (context->fate == GS_UNDECIDED && is_on &&
      !gs_is_working_span(context->trace_low, context->span)) {
    gs_handle_cache(&spans, key_of(context->trace_low, context->span), now, age);
  }
}

bool gs_is_working_span(uint64_t trace_low, uint64_t span) {
  return gs_handle_get(&spans, key_of(trace_low, span)) != 0;
}
