#include "jvm/threads.h"

#include <string.h>

#include "jvm/hotspot.h"
#include "record/loss.h"
#include "tables/hash.h"
#include "threads/stacks.h"

atomic_bool gs_has_critical_downcalls;

static JavaVM *vm;
static jvmtiEnv *jvmti;
static jfieldID id_field, address_field;

// A thread's JNIEnv lies inside its JavaThread, at `env_at`. The other two are counted from it.
static ptrdiff_t env_at, state_at, id_at;
static int32_t in_native;

static uint64_t thread_id(void) {
  JNIEnv *env;
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8)) return 0;
  return *(const uint64_t *)((const char *)env + id_at);
}

// Before Java 24, the JVM has to be asked. None of these calls uses the heap.
static uint64_t ask_for_thread_id(void) {
  JNIEnv *env;
  jthread thread;
  if (gs_has_critical_downcalls) {
    GS_NOTICE_ONCE(
        "the application uses critical downcalls, so before Java 24 a virtual thread's GPU calls "
        "outside a java span join no request");
    return 0;
  }
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) || !gs_is_in_native(env) ||
      (*jvmti)->GetCurrentThread(jvmti, &thread) || !thread) {
    return 0;
  }
  uint64_t id = (*env)->GetLongField(env, thread, id_field);
  (*env)->DeleteLocalRef(env, thread);
  return id;
}

static jfieldID long_field(JNIEnv *env, const char *name) {
  jclass type = (*env)->FindClass(env, "java/lang/Thread");
  jfieldID field = type ? (*env)->GetFieldID(env, type, name, "J") : NULL;
  (*env)->ExceptionClear(env);
  return field;
}

static uint64_t unknown_thread_id(void) {
  GS_NOTICE_ONCE(
      "this JVM keeps a thread's id in an unknown place, so a virtual thread's GPU calls outside a "
      "java span join no request");
  return 0;
}

// Returns HotSpot's JavaThread, or NULL. Its address is believable only if `env` lies inside it.
static const char *find_java_thread(JNIEnv *env, jobject thread) {
  if (!(address_field = long_field(env, "eetop")) || !gs_open_hotspot(vm)) return NULL;
  env_at = (intptr_t)env - (*env)->GetLongField(env, thread, address_field);
  return env_at > 0 && env_at <= 1 << 14 ? (const char *)env - env_at : NULL;
}

// Each offset is trusted only if it tells the truth about this thread.
void gs_learn_threads(jvmtiEnv *environment, JNIEnv *env, jobject thread) {
  jvmti = environment;
  const char *java_thread = (*env)->GetJavaVM(env, &vm) ? NULL : find_java_thread(env, thread);
  if (!java_thread) return;
  ptrdiff_t state = gs_hotspot_offset("JavaThread", "_thread_state");
  ptrdiff_t id = gs_hotspot_offset("JavaThread", "_monitor_owner_id");
  int32_t native = gs_hotspot_constant("_thread_in_native");
  if (state && native && *(const int32_t *)(java_thread + state) == native) {
    state_at = java_thread + state - (const char *)env;
    in_native = native;
  }
  id_field = long_field(env, "tid");
  if (!id_field) {
    gs_jvm.thread_id = unknown_thread_id;
  } else if (id &&
             *(const int64_t *)(java_thread + id) == (*env)->GetLongField(env, thread, id_field)) {
    id_at = java_thread + id - (const char *)env;
    gs_jvm.thread_id = thread_id;
  } else {
    gs_jvm.thread_id = ask_for_thread_id;
  }
}

bool gs_is_in_native(JNIEnv *env) {
  if (!in_native) {
    GS_NOTICE_ONCE(
        "this JVM keeps a thread's state in an unknown place, so GPU calls outside a java span get "
        "no line");
    return false;
  }
  return *(const volatile int32_t *)((const char *)env + state_at) == in_native;
}

static bool has_env(jthread thread, JNIEnv *other, JNIEnv *env) {
  return thread && (*env)->GetLongField(env, thread, address_field) + env_at == (intptr_t)other;
}

static jthread platform_thread_with(JNIEnv *other, JNIEnv *env) {
  enum { RECENT_BITS = 8 };
  static jweak recent[1 << RECENT_BITS];
  jweak *last = &recent[gs_scatter((uintptr_t)other, RECENT_BITS)];
  jthread found = (*env)->NewLocalRef(env, *last), *all = NULL;
  if (has_env(found, other, env)) return found;
  (*env)->DeleteLocalRef(env, found);
  found = NULL;
  jint count = 0;
  (*jvmti)->GetAllThreads(jvmti, &count, &all);
  for (jint i = 0; i < count; i++) {
    if (has_env(all[i], other, env)) {
      found = all[i];
    } else {
      (*env)->DeleteLocalRef(env, all[i]);
    }
  }
  (*jvmti)->Deallocate(jvmti, (unsigned char *)all);
  if (*last) (*env)->DeleteWeakGlobalRef(env, *last);
  *last = (*env)->NewWeakGlobalRef(env, found);
  return found;
}

static jvmtiExtensionFunction find_virtual_thread_getter(void) {
  // can_support_virtual_threads, which the header of Java 17 lacks.
  jvmtiCapabilities wanted = {0};
  ((uint8_t *)&wanted)[44 / 8] = 1 << 44 % 8;
  jint count = 0;
  jvmtiExtensionFunctionInfo *all = NULL;
  if (!(*jvmti)->AddCapabilities(jvmti, &wanted)) {
    (*jvmti)->GetExtensionFunctions(jvmti, &count, &all);
  }
  while (count && strcmp(all[count - 1].id, "com.sun.hotspot.functions.GetVirtualThread")) count--;
  return count ? all[count - 1].func : NULL;
}

jthread gs_thread_running_on(JNIEnv *other, JNIEnv *env) {
  static jvmtiExtensionFunction get_virtual_thread;
  static bool has_looked;
  if (!has_looked) get_virtual_thread = find_virtual_thread_getter();
  has_looked = true;
  jthread platform = platform_thread_with(other, env), carried = NULL;
  if (platform && get_virtual_thread) get_virtual_thread(jvmti, platform, &carried);
  if (carried) (*env)->DeleteLocalRef(env, platform);
  return carried ? carried : platform;
}
