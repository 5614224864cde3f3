#include "reader.h"

#include <inttypes.h>
#include <string.h>

#include "check.h"
#include "lifecycle/collect.h"
#include "sampling/policy.h"

enum { MAX_RECORDS = 1 << 19, MAX_HEADERS = 1 << 17 };

gs_record records[MAX_RECORDS];
gs_batch_header headers[MAX_HEADERS];
size_t record_count, header_count;

static struct {
  const gs_batch_header *header;
  char *message;
} extras[MAX_RECORDS];
static uint64_t handed_on;

void start_recording(unsigned layers, size_t buffer_bytes, const char *options) {
  gs_set_policy(GS_ALL, 0);
  CHECK(gs_start(layers, buffer_bytes, options));
}

void forget(void) {
  for (size_t i = 0; i < record_count; i++) free(extras[i].message);
  record_count = header_count = 0;
}

static void take_batch(void *unused, const gs_batch_header *header, const uint64_t *words,
                       uint32_t length) {
  (void)unused;
  CHECK(header_count < MAX_HEADERS);
  headers[header_count++] = *header;
  if (header->is_last) handed_on += header->spans;
  uint64_t spans = 0;
  uint32_t at = 0;
  while (at < length) {
    CHECK(record_count < MAX_RECORDS);
    gs_record *record = &records[record_count];
    memcpy(record, words + at, 8);
    CHECK(record->field_count <= GS_MAX_FIELDS);
    size_t fixed = GS_HEADER_WORDS + record->field_count;
    memcpy(record, words + at, fixed * 8);
    if (at >= header->sent_words) {
      const char *text = (const char *)(words + at + fixed);
      extras[record_count].header = &headers[header_count - 1];
      extras[record_count++].message =
          record->message_bytes
              ? memcpy(calloc(record->message_bytes + 1, 1), text, record->message_bytes)
              : NULL;
    }
    spans += !(record->flags & GS_CHATTY);
    at += gs_record_words(record);
  }
  CHECK(at == length);
  if (header->verdict == GS_LEFT_OUT) {
    CHECK(!length);
  } else {
    spans += header->untimed + header->lost + header->too_many + header->pending;
    // A thread that is still writing counts a span before it has stored it.
    CHECK(header->is_unfinished ? header->spans >= spans : header->spans == spans);
  }
}

void read_batches(uint64_t overdue) {
  while (gs_batch_read_next(overdue, take_batch, NULL)) continue;
}

void read_unfinished(void) {
  while (gs_lanes_read_next_unfinished(take_batch, NULL)) continue;
}

void flush(void) {
  gs_lanes_sweep(UINT64_MAX);
  read_batches(UINT64_MAX);
}

void collect(void) {
  forget();
  gs_collect();
  flush();
}

uint64_t spans_handed_on(void) { return handed_on; }

uint64_t all_losses(void) {
  uint64_t count = 0;
  for (int reason = 0; reason < GS_LOSS_COUNT; reason++) count += gs_loss_total(reason);
  return count;
}

bool is_text(gs_name name, const char *text) { return name && !strcmp(gs_name_text(name), text); }

// A stack has a flag in the place of its name.
static bool is_named(const gs_record *record, const char *name) {
  return !(record->layer == GS_JVM && record->flags & GS_CHATTY) && is_text(record->name, name);
}

size_t count_named(const char *name) {
  size_t count = 0;
  for (size_t i = 0; i < record_count; i++) count += is_named(&records[i], name);
  return count;
}

size_t count_in(gs_layer layer) {
  size_t count = 0;
  for (size_t i = 0; i < record_count; i++) count += records[i].layer == layer;
  return count;
}

const gs_record *nth(const char *name, size_t skipped) {
  for (size_t i = 0; i < record_count; i++) {
    if (is_named(&records[i], name) && !skipped--) return &records[i];
  }
  return NULL;
}

const gs_record *only(const char *name) {
  CHECK(count_named(name) == 1);
  return nth(name, 0);
}

const gs_batch_header *header_of(const gs_record *record) {
  return extras[record - records].header;
}

const char *message_of(const gs_record *record) {
  const char *message = extras[record - records].message;
  return message ? message : "";
}

int64_t element_in(const gs_record *record, const char *attribute, int skipped) {
  for (int i = 0; i < record->field_count; i++) {
    if (!strcmp(gs_field_of(record->fields[i] >> 56)->attribute, attribute) && !skipped--) {
      return (int64_t)(record->fields[i] << 8) >> 8;
    }
  }
  return GS_ABSENT;
}

int64_t number_in(const gs_record *record, const char *attribute) {
  return element_in(record, attribute, 0);
}

bool has_text(const gs_record *record, const char *attribute, const char *text) {
  return is_text((gs_name)number_in(record, attribute), text);
}

// A record whose parent has none hangs from the batch, which is 0.
static uint64_t shown_parent(const gs_record *record) {
  for (const gs_record *other = records; other < records + record_count; other++) {
    if (other->id == record->parent && header_of(other)->id == header_of(record)->id) {
      return other->id;
    }
  }
  return 0;
}

static void draw_children(FILE *out, uint64_t batch, uint64_t parent) {
  bool any = false;
  for (const gs_record *record = records; record < records + record_count; record++) {
    if (header_of(record)->id != batch || shown_parent(record) != parent) continue;
    fprintf(out, "%s%s", any ? " " : parent ? "(" : "", gs_name_text(record->name));
    if (record->id) draw_children(out, batch, record->id);
    any = true;
  }
  if (any && parent) fputc(')', out);
}

bool trees_are(const char *expected) {
  char drawn[4096] = "";
  FILE *out = fmemopen(drawn, sizeof drawn, "w");
  for (const gs_batch_header *header = headers; header < headers + header_count; header++) {
    const gs_batch_header *first = headers;
    while (first->id != header->id) first++;
    if (first != header) continue;
    if (header != headers) fputs(" | ", out);
    if (header->context.span) fprintf(out, "%" PRIu64 ">", header->context.span);
    draw_children(out, header->id, 0);
  }
  fclose(out);
  if (strcmp(drawn, expected)) fprintf(stderr, "the batches are: %s\n", drawn);
  return !strcmp(drawn, expected);
}

const gs_point *series(gs_metric metric, gs_api api, const char *subject) {
  static gs_point points[GS_MAX_POINTS];
  for (size_t count = gs_read_metrics(points); count--;) {
    const gs_point *point = &points[count];
    if (point->metric == metric && point->api == api &&
        (subject ? is_text(point->subject, subject) : !point->subject)) {
      return point;
    }
  }
  return NULL;
}

uint64_t count_of(const gs_point *point) {
  uint64_t count = 0;
  for (int i = 0; point && i < GS_BUCKETS; i++) count += point->values.buckets[i];
  return count;
}

int64_t memory_allocated(gs_api api) {
  const gs_point *point = series(GS_ALLOCATED, api, NULL);
  return point ? (int64_t)point->values.sum_low : 0;
}
