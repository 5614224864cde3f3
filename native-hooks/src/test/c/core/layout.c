// Prints record.h's constants, then one record's words, for RecordLayoutTest.
#include <stdio.h>
#include <string.h>

#include "record/fields.h"

#define SHOW(name) printf(#name " %d\n", GS_##name)
#define SHOW_FIELD(key, name, attribute, type) printf(#name " %d\n", key);

int main(void) {
  SHOW(JAVA), SHOW(API), SHOW(DEVICE), SHOW(DRIVER), SHOW(JVM);
  SHOW(OPENCL), SHOW(HIP), SHOW(HSA), SHOW(CUDA), SHOW(KFD), SHOW(DRM), SHOW(NVIDIA);
  SHOW(OTHER), SHOW(LAUNCH), SHOW(COPY), SHOW(SYNC), SHOW(ALLOC), SHOW(FREE), SHOW(BUILD);
  SHOW(INTEGER), SHOW(INTEGERS), SHOW(STRING), SHOW(BOOLEAN), SHOW(HEX);
  SHOW(SYNCHRONISES), SHOW(NO_SPAN), SHOW(MORE_FOLLOWS), SHOW(HEADER_WORDS);
  GS_SHARED_FIELDS(SHOW_FIELD)

  gs_record record = {.layer = GS_DEVICE,
                      .api = GS_HSA,
                      .operation = GS_COPY,
                      .flags = GS_MORE_FOLLOWS,
                      .name = 11,
                      .error = 12,
                      .id = 13,
                      .parent = 14,
                      .lane = 15,
                      .start = 16,
                      .end = 17,
                      .written = 18,
                      .pending = 19};
  gs_put(&record, &GS_COPY_BYTES, GS_MAX_VALUE);
  gs_put(&record, &GS_MEMORY_CHANGE, -20);
  static const char message[] = "größer als 8";
  record.message_bytes = strlen(message);
  memcpy(&record.fields[record.field_count], message, sizeof message);
  int64_t words[sizeof record / 8];
  memcpy(words, &record, sizeof record);
  for (size_t i = 0; i < gs_record_words(&record); i++) printf("word %ld\n", words[i]);
}
