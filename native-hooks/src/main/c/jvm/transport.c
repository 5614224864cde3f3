// The native methods of NativeTransport.java: what premain and application threads call. They use
// JNI because JNA takes 170 ms to load and several times as long per call.
#include <jni.h>

#include "lifecycle/collect.h"
#include "record/switches.h"
#include "record/trace.h"

#define METHOD(name) JNICALL Java_io_gpuspan_hooks_NativeTransport_##name

JNIEXPORT jboolean METHOD(start)(JNIEnv *env, jclass type, jint layers, jlong ring_bytes,
                                 jstring options) {
  (void)type;
  const char *text = (*env)->GetStringUTFChars(env, options, NULL);
  if (!text) return false;
  bool started = gs_start(layers, ring_bytes, text);
  (*env)->ReleaseStringUTFChars(env, options, text);
  return started;
}

JNIEXPORT void METHOD(awaitWake)(JNIEnv *env, jobject self) {
  (void)env, (void)self;
  gs_await_wake();
}

JNIEXPORT jboolean METHOD(wake)(JNIEnv *env, jobject self) {
  (void)env, (void)self;
  return gs_wake();
}

JNIEXPORT void METHOD(stop)(JNIEnv *env, jobject self) {
  (void)env, (void)self;
  gpuspan_stop();
}

JNIEXPORT void METHOD(attach)(JNIEnv *env, jobject self, jlong call, jlong lane, jint kernel) {
  (void)env, (void)self;
  gs_attach(call, lane, kernel);
}

JNIEXPORT jboolean METHOD(detach)(JNIEnv *env, jobject self) {
  (void)env, (void)self;
  return gs_detach();
}

JNIEXPORT void METHOD(write)(JNIEnv *env, jobject self, jlong head, jlong names, jlong id,
                             jlong parent, jlong lane, jlong start, jlong end, jlong site_and_note,
                             jlong thread_id, jlong thread_name, jlong trace_high, jlong trace_low,
                             jlong application_span) {
  (void)env, (void)self;
  const jlong words[] = {head,      names,       id,         parent,    lane,
                         start,     end,         0,          0,         site_and_note,
                         thread_id, thread_name, trace_high, trace_low, application_span};
  gs_record record;
  __builtin_memcpy(&record, words, sizeof words);
  gs_write_java(&record);
}
