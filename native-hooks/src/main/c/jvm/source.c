// The native methods of NativeSource.java: what the drain and watch threads call.
#include <jni.h>
#include <string.h>

#include "calls/trace.h"
#include "jvm/frames.h"
#include "jvm/pauses.h"
#include "jvm/walk.h"
#include "lifecycle/collect.h"
#include "lifecycle/stall_notice.h"
#include "lifecycle/watch.h"
#include "record/settings.h"
#include "sampling/policy.h"

#define METHOD(name, ...) \
  JNICALL Java_io_gpuspan_hooks_NativeSource_##name(JNIEnv *env, jobject self, ##__VA_ARGS__)
#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { HEADER_WORDS = sizeof(gs_batch_header) / 8 };

JNIEXPORT void METHOD(watchPauses) { gs_watch_pauses(env); }

JNIEXPORT void METHOD(timeOnlyWhatIsKept) { gs_times_everything = false; }

JNIEXPORT void METHOD(collect) { gs_collect(); }

JNIEXPORT jboolean METHOD(windDown) { return gs_wind_down(); }

JNIEXPORT void METHOD(collectLast) { gs_collect_last(); }

JNIEXPORT void METHOD(excludeKernel, jint kernel) { gs_exclude_kernel(kernel); }

JNIEXPORT jlong METHOD(spansLeftOut) { return gs_spans_left_out(); }

typedef struct {
  JNIEnv *env;
  jlongArray batch;
} reading;

static uint64_t spans_in(const uint64_t *records, uint64_t words) {
  uint64_t spans = 0;
  gs_record head;
  for (uint64_t at = 0; at < words; at += gs_record_words(&head)) {
    memcpy(&head, records + at, sizeof *records);
    spans += !(head.flags & GS_CHATTY);
  }
  return spans;
}

// If the heap is full, the error is pending when the native method returns, and the batch is lost.
static void read_batch(void *reader, const gs_batch_header *header, const uint64_t *records,
                       uint32_t words) {
  reading *to = reader;
  JNIEnv *env = to->env;
  if (!(to->batch = (*env)->NewLongArray(env, HEADER_WORDS + words))) {
    uint64_t sent = spans_in(records, header->sent_words <= words ? header->sent_words : 0);
    gs_count_loss(GS_LOSS_HEAP_FULL, header->is_last ? header->spans - sent : 0);
    return;
  }
  (*env)->SetLongArrayRegion(env, to->batch, 0, HEADER_WORDS, (const jlong *)header);
  if (words)
    (*env)->SetLongArrayRegion(env, to->batch, HEADER_WORDS, words, (const jlong *)records);
}

JNIEXPORT jlongArray METHOD(nextWords, jlong overdue) {
  reading reader = {env, NULL};
  gs_batch_read_next(overdue, read_batch, &reader);
  return reader.batch;
}

JNIEXPORT jlongArray METHOD(nextUnfinishedWords) {
  reading reader = {env, NULL};
  gs_lanes_read_next_unfinished(read_batch, &reader);
  return reader.batch;
}

static jlongArray longs(JNIEnv *env, const void *words, size_t bytes) {
  jlongArray array = (*env)->NewLongArray(env, bytes / 8);
  if (array) (*env)->SetLongArrayRegion(env, array, 0, bytes / 8, words);
  return array;
}

JNIEXPORT jlongArray METHOD(metricWords) {
  static gs_point points[GS_MAX_POINTS];
  return longs(env, points, gs_read_metrics(points) * sizeof *points);
}

JNIEXPORT jlongArray METHOD(exponentialWords) {
  size_t words;
  const uint64_t *counts = gs_exponential_counts(&words);
  return words ? longs(env, counts, words * sizeof *counts) : NULL;
}

JNIEXPORT jlongArray METHOD(pauses, jlong start, jlong end) {
  gs_pause found[GS_MAX_PAUSES];
  size_t count = gs_pauses_within(start, end, found);
  return count ? longs(env, found, count * sizeof *found) : NULL;
}

JNIEXPORT jlongArray METHOD(longWork, jlong start, jlong end) {
  static gs_long_work found[GS_MAX_LONG_WORK];
  return longs(env, found, gs_long_work_within(start, end, found) * sizeof *found);
}

JNIEXPORT jobject METHOD(flightMemory) {
  return (*env)->NewDirectByteBuffer(env, gs_flight, sizeof *gs_flight);
}

JNIEXPORT void METHOD(tick) {
  gs_tick();
  gs_watch_is_alive();
}

JNIEXPORT void METHOD(keepStalled, jboolean is_command, jint index, jlong call) {
  gs_keep_stalled(is_command, index, call);
}

// As bytes, because JNI's own strings must be valid in its form of UTF-8.
static jbyteArray bytes(JNIEnv *env, const char *value, size_t length) {
  jbyteArray array = (*env)->NewByteArray(env, length);
  if (array) (*env)->SetByteArrayRegion(env, array, 0, length, (const jbyte *)value);
  return array;
}

static jbyteArray text(JNIEnv *env, const char *value) {
  return value ? bytes(env, value, strlen(value)) : NULL;
}

JNIEXPORT jbyteArray METHOD(frame, jint symbol) {
  const gs_frame *frame = gs_frame_of(symbol);
  return bytes(env, frame->text, frame->length);
}

JNIEXPORT jlong METHOD(osThreadOf, jobject thread) { return gs_os_thread_of(thread); }

JNIEXPORT jbyteArray METHOD(name, jint id) { return text(env, gs_name_text(id)); }

JNIEXPORT jbyteArray METHOD(fieldAttribute, jint key) {
  return text(env, gs_field_of(key)->attribute);
}

JNIEXPORT jint METHOD(fieldType, jint key) { return gs_field_of(key)->type; }

JNIEXPORT jbyteArray METHOD(lossLabel, jint reason) { return text(env, gs_loss_label(reason)); }

JNIEXPORT jlong METHOD(lossTotal, jint reason) { return gs_loss_total(reason); }
