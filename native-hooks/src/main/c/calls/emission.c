#include "calls/emission.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "flight/texts.h"
#include "threads/stacks.h"

enum { MAX_VALUE = 400, MAX_NUMBERS = 160 };

gs_profiler_view gs_profiler;

static const char *const OPERATIONS[] = {"other", "launch", "copy", "sync",
                                         "alloc", "free",   "build"};

// The text of a symbol, whose fields each end with a zero byte.
typedef struct {
  char text[2 * MAX_VALUE + 2];
} symbol_text;

static const char *first_field(symbol_text *fields, gs_name symbol) {
  memset(fields, 0, sizeof *fields);
  gs_flight_symbol(symbol, fields->text, sizeof fields->text - 1);
  return fields->text;
}

static const char *next_field(const char *field) { return field + strlen(field) + 1; }

// rocprofv3 writes a name into its CSV without escaping anything.
static char *append(char *at, const char *label, const char *value) {
  if (!*value) return at;
  at = stpcpy(at, label);
  for (const char *end = value + strnlen(value, MAX_VALUE); value < end; value++) {
    *at++ = *value == ';' || *value == '"' || (unsigned char)*value < ' ' ? '_' : *value;
  }
  return at;
}

// A profiler's clock has no dates, so the range brings one, to lie where its request does.
static void append_request(char *at, const gs_context *context) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  sprintf(at, "; traceparent=00-%016" PRIx64 "%016" PRIx64 "-%016" PRIx64 "-01; time=%" PRId64,
          context->trace_high, context->trace_low, context->span,
          now.tv_sec * INT64_C(1000000000) + now.tv_nsec);
}

__attribute__((noinline)) void gs_emit_start(gs_lane *lane, gs_java_frame *frame) {
  if (frame->is_emitted || frame->flags & GS_CHATTY || !gs_profiler.is_listening()) return;
  if (!frame->site) frame->site = gs_find_site(false);
  symbol_text entry, site;
  const char *method = first_field(&entry, frame->name), *line = first_field(&site, frame->site);
  char name[4 * MAX_VALUE + 2 * MAX_NUMBERS];
  char *at = append(name, "gpuspan: ", *method ? method : "call");
  at = append(at, "; at=", line);
  at = append(at, "; in=", next_field(line));
  at = append(at, "; binding=", next_field(method));
  at = append(at, "; operation=", OPERATIONS[frame->operation]);
  at += sprintf(at, "; thread=%" PRIu64, lane->caller.java_thread);
  if (lane->context.span && lane->context.fate != GS_UNSAMPLED) append_request(at, &lane->context);
  lane->emitted[frame - lane->frames] = gs_profiler.start(name);
  frame->is_emitted = true;
}

__attribute__((noinline)) void gs_emit_stop(const gs_lane *lane, gs_java_frame *frame) {
  if (!frame->is_emitted) return;
  frame->is_emitted = false;
  gs_profiler.stop(lane->emitted[frame - lane->frames]);
}
