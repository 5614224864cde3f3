// The native methods of NativeHooks.java. Instrumentation.redefineModule can do the work of both,
// but it links six lambdas, which is a sixth of the agent's start-up time.
#include <jni.h>

#define METHOD(name, ...) \
  JNICALL Java_io_gpuspan_hooks_NativeHooks_##name(JNIEnv *env, jclass self, ##__VA_ARGS__)
#pragma GCC diagnostic ignored "-Wunused-parameter"

JNIEXPORT void METHOD(defineInBootLoader, jbyteArray file) {
  jbyte *bytes = (*env)->GetByteArrayElements(env, file, NULL);
  if (!bytes) return;
  (*env)->DefineClass(env, NULL, NULL, bytes, (*env)->GetArrayLength(env, file));
  (*env)->ReleaseByteArrayElements(env, file, bytes, JNI_ABORT);
}

JNIEXPORT void METHOD(export, jobject from, jstring package, jobject to) {
  jclass module = (*env)->GetObjectClass(env, from);
  jmethodID add = (*env)->GetStaticMethodID(
      env, module, "addExports0", "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V");
  if (add) (*env)->CallStaticVoidMethod(env, module, add, from, package, to);
}
