// The native methods of NativeServer.java.
#include "scrapes/server.h"

#include <jni.h>

#define METHOD(name, ...) \
  JNICALL Java_io_gpuspan_hooks_NativeServer_##name(JNIEnv *env, jclass type, ##__VA_ARGS__)
#pragma GCC diagnostic ignored "-Wunused-parameter"

JNIEXPORT jstring METHOD(bind, jstring host, jint port) {
  const char *name = (*env)->GetStringUTFChars(env, host, NULL);
  if (!name) return NULL;
  const char *problem = gs_server_listen(name, port);
  (*env)->ReleaseStringUTFChars(env, host, name);
  return problem ? (*env)->NewStringUTF(env, problem) : NULL;
}

JNIEXPORT void METHOD(run, jint patience_ms) { gs_server_run(patience_ms); }

JNIEXPORT jint METHOD(next, jbyteArray head) {
  char text[GS_REQUEST_BYTES] = {0};
  int socket = gs_server_next(text);
  (*env)->SetByteArrayRegion(env, head, 0, sizeof text, (const jbyte *)text);
  return socket;
}

JNIEXPORT void METHOD(answerBriefly, jint socket) { gs_answer_briefly(socket); }

JNIEXPORT void METHOD(close) { gs_server_stop(); }
