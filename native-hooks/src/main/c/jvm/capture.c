// The native methods of NativeCapture.java and NativeOverview.java.
#include "lifecycle/capture.h"

#include <jni.h>

#include "batches/batch.h"
#include "flight/overview.h"
#include "sampling/window.h"

#define METHOD(name, ...) \
  JNICALL Java_io_gpuspan_hooks_Native##name(JNIEnv *env, jclass type, ##__VA_ARGS__)
#pragma GCC diagnostic ignored "-Wunused-parameter"

JNIEXPORT jint METHOD(Capture_callCommand) { return gs_call_capture_command(); }

JNIEXPORT void METHOD(Capture_openWindow, jlong length_ns) { gs_begin_capture(length_ns); }

JNIEXPORT void METHOD(Capture_closeWindow) { gs_end_capture(); }

JNIEXPORT jlong METHOD(Capture_from) { return gs_window_from; }

JNIEXPORT jlong METHOD(Capture_until) { return gs_window_until; }

JNIEXPORT jlong METHOD(Capture_spansUnderWay) { return gs_spans_of_window(); }

JNIEXPORT void METHOD(Overview_set, jbyteArray bytes) {
  char text[GS_OVERVIEW_BYTES];
  jsize length = (*env)->GetArrayLength(env, bytes);
  if (length > GS_OVERVIEW_BYTES) length = GS_OVERVIEW_BYTES;
  (*env)->GetByteArrayRegion(env, bytes, 0, length, (jbyte *)text);
  gs_set_overview(text, length);
}
