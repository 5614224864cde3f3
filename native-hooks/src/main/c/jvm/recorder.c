// The native methods of NativeRecorder.java: what premain and the application's threads call.
#include <jni.h>

#include "lifecycle/collect.h"
#include "record/java_calls.h"
#include "record/sampling.h"
#include "record/switches.h"
#include "record/trace.h"

#define METHOD(name, ...) \
  JNICALL Java_io_gpuspan_hooks_NativeRecorder_##name(JNIEnv *env, jobject self, ##__VA_ARGS__)
#pragma GCC diagnostic ignored "-Wunused-parameter"

JNIEXPORT jboolean METHOD(install, jint layers, jlong bytes, jstring options) {
  const char *text = (*env)->GetStringUTFChars(env, options, NULL);
  if (!text) return false;
  gs_times_everything = true;  // until the drain thread has read the settings
  bool started = gs_start(layers, bytes, text);
  (*env)->ReleaseStringUTFChars(env, options, text);
  return started;
}

JNIEXPORT void METHOD(setMode, jint mode, jdouble amount) { gs_set_policy(mode, amount); }

JNIEXPORT void METHOD(setSlowNs, jlong ns) { gs_slow_ns = ns; }

JNIEXPORT jlong METHOD(now) { return gs_now(); }

JNIEXPORT void METHOD(awaitWake) { gs_await_wake(); }

JNIEXPORT jboolean METHOD(wake) { return gs_wake(); }

JNIEXPORT void METHOD(stop) { gs_stop(); }

// The words are packed as Recorder.java says. With the path of an unsampled call inlined in
// these two, it makes no further call.
__attribute__((flatten)) JNIEXPORT jlong METHOD(enter, jlong lane, jlong shape, jlong names,
                                                jlong virtual_thread, jlong trace_high,
                                                jlong trace_low, jlong span) {
  gs_java_call call = {.virtual_thread = virtual_thread,
                       .operation = (uint8_t)shape,
                       .flags = (uint8_t)(shape >> 8),
                       .depth = shape >> 16 & 0xff,
                       .may_move = shape >> 24 & 1,
                       .kernel = (gs_name)(shape >> 32),
                       .name = (gs_name)names,
                       .site = (gs_name)(names >> 32)};
  gs_context context = {trace_high, trace_low, span, shape >> 25 & 7};
  return (jlong)gs_java_enter((gs_lane *)lane, &call, &context);
}

__attribute__((flatten)) JNIEXPORT jboolean METHOD(exit, jlong lane, jlong thread_id,
                                                   jint thread_name, jint error, jint site,
                                                   jint details, jboolean fell_back) {
  gs_java_outcome outcome = {error, site, details, thread_name, thread_id, fell_back};
  return gs_java_exit((gs_lane *)lane, &outcome);
}

JNIEXPORT void METHOD(attach, jlong lane, jboolean attached) {
  gs_java_attach((gs_lane *)lane, attached);
}

JNIEXPORT void METHOD(unwind, jlong lane) { gs_java_unwind((gs_lane *)lane); }
