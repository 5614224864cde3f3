// The native methods of RequestSpans.java.
#include <jni.h>

#include "sampling/working_spans.h"

#define METHOD(name, ...) \
  JNICALL Java_io_gpuspan_hooks_RequestSpans_##name(JNIEnv *env, jclass type, ##__VA_ARGS__)
#pragma GCC diagnostic ignored "-Wunused-parameter"

JNIEXPORT void METHOD(follow, jboolean on) { gs_follow_working_spans(on); }

JNIEXPORT jboolean METHOD(isWorking, jlong trace, jlong span) {
  return gs_is_working_span(trace, span);
}
