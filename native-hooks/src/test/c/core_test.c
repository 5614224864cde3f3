// Rings, names and the call stack, driven as hooks and the drain thread drive them.
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "core/check.h"
#include "lifecycle/collect.h"
#include "record/trace.h"

enum { RING_BYTES = 1 << 20, BUFFER_WORDS = 4096, THREADS = 8, CALLS = 20000 };

static uint64_t buffer[BUFFER_WORDS];
static size_t buffer_at, buffer_filled;
static const char *last_message;

static bool next(gs_record *record) {
  if (buffer_at == buffer_filled) {
    buffer_at = 0;
    buffer_filled = gpuspan_drain(buffer, BUFFER_WORDS, gs_now());
    if (!buffer_filled) return false;
  }
  memcpy(record, &buffer[buffer_at], 8);
  memcpy(record, &buffer[buffer_at], (GS_HEADER_WORDS + record->field_count) * 8);
  last_message = (const char *)&buffer[buffer_at + GS_HEADER_WORDS + record->field_count];
  buffer_at += gs_record_words(record);
  return true;
}

static int64_t first_value(const gs_record *record) {
  return (int64_t)(record->fields[0] << 8) >> 8;
}

static void call_numbered(int64_t number) {
  gs_call call;
  gs_begin(&call, GS_API, GS_OPENCL, GS_OTHER, GS_NAME("numbered"));
  gs_put(&call.record, &GS_QUEUE_ID, number);
  gs_end(&call);
}

static void calls_nest_beneath_java(void) {
  gs_attach(77, 99, 0x80000001);
  gs_call api, driver;
  gs_origin origin;
  errno = EXDEV;
  gs_begin(&api, GS_API, GS_HIP, GS_LAUNCH, GS_NAME("outer"));
  gs_begin(&driver, GS_DRIVER, GS_KFD, GS_OTHER, GS_NAME("inner"));
  CHECK(gs_expect_device_work(&origin) && origin.id == api.record.id && origin.lane == 99);
  CHECK(gs_kernel_name(5) == 0x80000001 && gpuspan_busy(99));
  gs_end(&driver);
  api.message = "a build log";
  gs_end(&api);
  CHECK(gs_detach() && errno == EXDEV);
  CHECK(gs_kernel_name(5) == 5 && !gpuspan_busy(99) && !gs_expect_device_work(&origin));

  gs_record record;
  CHECK(next(&record) && record.parent == api.record.id && !record.pending);
  CHECK(next(&record) && record.parent == 77 && record.lane == 99 && record.pending == 1);
  CHECK(record.message_bytes == 11 && !memcmp(last_message, "a build log", 11));
  CHECK(!strcmp(gpuspan_name(record.name), "outer") && !next(&record));
}

static void values_that_do_not_fit_are_left_out(void) {
  static gs_field own = {.attribute = "test.own", .type = GS_HEX};
  gs_record record = {0};
  gs_put(&record, &own, INT64_MAX);
  gs_put(&record, &GS_KERNEL_NAME, 0);
  CHECK(record.field_count == 0);
  for (int i = 0; i < 2 * GS_MAX_FIELDS; i++) gs_put(&record, &own, -3);
  CHECK(record.field_count == GS_MAX_FIELDS && first_value(&record) == -3);
  CHECK(!strcmp(gpuspan_field_attribute(record.fields[0] >> 56), "test.own"));
}

static void overflow_is_counted_and_passes(void) {
  uint64_t lost = gs_loss_total(GS_LOSS_RING_FULL);
  for (int i = 0; i < CALLS; i++) call_numbered(i);
  lost = gs_loss_total(GS_LOSS_RING_FULL) - lost;
  int64_t read = 0;
  gs_record record;
  while (next(&record)) CHECK(first_value(&record) == read++);
  CHECK(lost > 0 && read + lost == CALLS);
  call_numbered(-1);
  CHECK(next(&record) && first_value(&record) == -1 && !next(&record));
}

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static int64_t turns_taken;
static atomic_int running;

static void *take_turns(void *unused) {
  for (int i = 0; i < CALLS; i++) {
    pthread_mutex_lock(&turn);
    call_numbered(turns_taken++);
    pthread_mutex_unlock(&turn);
    gs_failed_call(GS_HIP, GS_NAME("unordered"), gs_now(), 0);
  }
  running--;
  return unused;
}

// The lock orders the numbered calls, though each thread has a ring of its own.
static void causes_come_before_their_effects(void) {
  uint64_t lost = gs_loss_total(GS_LOSS_RING_FULL), read = 0;
  pthread_t threads[THREADS];
  running = THREADS;
  for (int i = 0; i < THREADS; i++) CHECK(!pthread_create(&threads[i], NULL, take_turns, NULL));
  int64_t latest = -1;
  for (bool last = false; !last; sched_yield()) {
    last = !running;
    for (gs_record record; next(&record); read++) {
      if (!record.field_count) continue;
      CHECK(first_value(&record) > latest);
      latest = first_value(&record);
    }
  }
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  CHECK(read + gs_loss_total(GS_LOSS_RING_FULL) - lost == 2 * THREADS * CALLS);
}

static void *call_once(void *unused) {
  call_numbered(0);
  return unused;
}

static void short_lived_threads_share_a_ring(void) {
  enum { MORE_THAN_THE_RINGS = 500 };
  for (int i = 0; i < MORE_THAN_THE_RINGS; i++) {
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, call_once, NULL) && !pthread_join(thread, NULL));
  }
  int read = 0;
  for (gs_record record; next(&record);) read++;
  CHECK(read == MORE_THAN_THE_RINGS);
}

static void *intern_many(void *ids) {
  for (int i = 0; i < 1000; i++) {
    char text[32];
    snprintf(text, sizeof text, "shared_%d", i);
    ((gs_name *)ids)[i] = gs_intern(text);
    CHECK(!strcmp(gs_name_text(((gs_name *)ids)[i]), text));
  }
  return NULL;
}

static void names_are_shared_and_bounded(void) {
  static gs_name mine[1000], theirs[1000];
  pthread_t other;
  CHECK(!pthread_create(&other, NULL, intern_many, theirs));
  intern_many(mine);
  pthread_join(other, NULL);
  CHECK(!memcmp(mine, theirs, sizeof mine));

  int count = 0;
  char text[32];
  do snprintf(text, sizeof text, "kernel_%d", count++);
  while (gs_intern(text));
  CHECK(count > 100000 && gs_intern("shared_0") == mine[0] && gs_intern_constant("CL_LATE_ERROR"));
}

static void nothing_is_written_after_the_stop(void) {
  gpuspan_stop();
  call_numbered(0);
  CHECK(!next(&(gs_record){0}) && !gs_tracing(GS_API));
}

int main(void) {
  CHECK(gs_start(1 << GS_API, RING_BYTES, ","));
  calls_nest_beneath_java();
  values_that_do_not_fit_are_left_out();
  overflow_is_counted_and_passes();
  causes_come_before_their_effects();
  short_lived_threads_share_a_ring();
  names_are_shared_and_bounded();
  nothing_is_written_after_the_stop();
  puts("core: 7 passed, 0 failed");
}
