#include "jvm/pauses.h"

#include <jvmti.h>
#include <pthread.h>

#include "calls/trace.h"

static _Atomic uint64_t pause_start;

// No holder of the lock can be stopped by the collector.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gs_pause pauses[GS_MAX_PAUSES];
static uint64_t count;

static void JNICALL pause_started(jvmtiEnv *jvmti) {
  (void)jvmti;
  pause_start = gs_now();
}

static void JNICALL pause_finished(jvmtiEnv *jvmti) {
  (void)jvmti;
  uint64_t start = atomic_exchange(&pause_start, 0);
  if (!start) return;
  pthread_mutex_lock(&lock);
  pauses[count++ % GS_MAX_PAUSES] = (gs_pause){start, gs_now()};
  pthread_mutex_unlock(&lock);
}

size_t gs_pauses_within(uint64_t start, uint64_t end, gs_pause found[GS_MAX_PAUSES]) {
  size_t length = 0;
  pthread_mutex_lock(&lock);
  for (uint64_t age = 1; age <= count && age <= GS_MAX_PAUSES; age++) {
    gs_pause pause = pauses[(count - age) % GS_MAX_PAUSES];
    if (pause.end <= start) break;
    if (pause.start < end) found[length++] = pause;
  }
  pthread_mutex_unlock(&lock);
  return length;
}

void gs_watch_pauses(JNIEnv *env) {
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
