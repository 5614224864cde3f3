#include "records.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lifecycle/collect.h"

enum { MAX_RECORDS = 1 << 17 };

static gs_record storage[MAX_RECORDS];
gs_record *records = storage;
size_t record_count;

void start_all_layers(void) {
  assert(gs_start(1 << GS_API | 1 << GS_DEVICE | 1 << GS_DRIVER, 64 << 20, ","));
}

void collect(void) {
  static uint64_t words[1 << 14];
  gpuspan_poll(false);
  record_count = 0;
  for (int filled; (filled = gpuspan_drain(words, 1 << 14, UINT64_MAX));) {
    for (int at = 0; at < filled;) {
      assert(record_count < MAX_RECORDS);
      gs_record *record = &records[record_count++];
      memcpy(record, words + at, GS_HEADER_WORDS * 8);
      memcpy(record->fields, words + at + GS_HEADER_WORDS, record->field_count * 8);
      at += gs_record_words(record);
    }
  }
}

bool is_text(gs_name name, const char *text) { return name && !strcmp(gs_name_text(name), text); }

size_t count_named(const char *name) {
  size_t count = 0;
  for (size_t i = 0; i < record_count; i++) count += is_text(records[i].name, name);
  return count;
}

const gs_record *only(const char *name) {
  assert(count_named(name) == 1);
  const gs_record *record = records;
  while (!is_text(record->name, name)) record++;
  return record;
}

int64_t number_in(const gs_record *record, const char *attribute) {
  for (int i = 0; i < record->field_count; i++) {
    if (!strcmp(gs_field_of(record->fields[i] >> 56)->attribute, attribute)) {
      return (int64_t)(record->fields[i] << 8) >> 8;
    }
  }
  return ABSENT;
}

bool has_text(const gs_record *record, const char *attribute, const char *text) {
  int64_t name = number_in(record, attribute);
  return name != ABSENT && is_text((gs_name)name, text);
}

static FILE *notices;
static int real_stderr;

void listen_for_notices(void) {
  real_stderr = dup(STDERR_FILENO);
  dup2(fileno(notices = tmpfile()), STDERR_FILENO);
}

bool only_notice_has(const char *text) {
  dup2(real_stderr, STDERR_FILENO);
  close(real_stderr);
  rewind(notices);
  char line[1024];
  bool found = fgets(line, sizeof line, notices) && strstr(line, text) && fgetc(notices) == EOF;
  fclose(notices);
  return found;
}
