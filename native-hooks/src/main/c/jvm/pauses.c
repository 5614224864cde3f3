// Records the garbage collector's stop-the-world pauses. JVMTI reports them as they happen, so they
// are on the records' clock; the management beans give only whole milliseconds.
#include <jvmti.h>

#include "record/trace.h"

static _Atomic uint64_t pause_start;

static void JNICALL pause_started(jvmtiEnv *jvmti) {
  (void)jvmti;
  pause_start = gs_now();
}

static void JNICALL pause_finished(jvmtiEnv *jvmti) {
  (void)jvmti;
  uint64_t start = atomic_exchange(&pause_start, 0);
  // No span of its own: the pipeline copies it into each kept batch that it overlaps.
  gs_record record = {.layer = GS_JVM, .flags = GS_NO_SPAN, .start = start, .end = gs_now()};
  if (start) gs_write(&record);
}

JNIEXPORT void JNICALL Java_io_gpuspan_hooks_NativeTransport_watchPauses(JNIEnv *env, jclass type) {
  (void)type;
  if (!gs_tracing(GS_JAVA) || !gs_tracing(GS_API) || !gs_tracing(GS_DEVICE)) return;
  JavaVM *vm;
  jvmtiEnv *jvmti;
  if ((*env)->GetJavaVM(env, &vm) || (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2)) return;
  jvmtiCapabilities wanted = {.can_generate_garbage_collection_events = 1};
  jvmtiEventCallbacks callbacks = {.GarbageCollectionStart = pause_started,
                                   .GarbageCollectionFinish = pause_finished};
  if ((*jvmti)->AddCapabilities(jvmti, &wanted)) return;
  if ((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) return;
  (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, 0);
  (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_START, 0);
}
