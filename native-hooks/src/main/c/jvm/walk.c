#include "jvm/walk.h"

#include <errno.h>
#include <string.h>

#include "jvm/frames.h"
#include "jvm/threads.h"
#include "jvm/walker.h"
#include "threads/thread.h"

// Each step starts from the top again, and most stacks need only the first.
enum { FIRST_STEP = 16, MAX_DEPTH = 128 };

static JavaVM *vm;
static jvmtiEnv *jvmti;

// From Java 19 to 24, a walk first waits for the virtual threads that are changing carriers, and
// one of those may be waiting for the collection that a pinned array holds up. Java 21 skips that
// wait if it is told which thread is meant. On the others, a hook has the walker do it.
static bool names_thread, waits_for_carriers;

typedef struct {
  gs_name *frames;
  unsigned most, count;
  bool is_done;
  const gs_frame *previous, *entered;  // the second is the advised method, until its caller comes
} stack;

// A method that is named after the GPU function that it calls, as jextract writes them.
static bool only_passes_on(const gs_frame *frame, const gs_frame *callee) {
  return frame->has_gpu_name && callee &&
         (callee->forwards || callee->method_hash == frame->method_hash);
}

// The frame after the bridge is the advised method. Its line is its caller's, beyond its overloads.
static void add(stack *to, const gs_frame *frame) {
  if (to->previous && to->previous->is_bridge && !to->count) to->entered = frame;
  if (to->entered && to->entered->function_hash != frame->function_hash) to->entered = NULL;
  if (frame->is_applications && !to->entered && !only_passes_on(frame, to->previous)) {
    to->frames[to->count++] = frame->symbol;
  }
  to->previous = frame;
  to->is_done = to->count == to->most;
}

static void add_range(stack *to, jthread thread, JNIEnv *env, jint from, jint until) {
  jvmtiFrameInfo places[MAX_DEPTH];
  jint found = 0;
  (*jvmti)->GetStackTrace(jvmti, thread, 0, until, places, &found);
  for (jint i = from; i < found && !to->is_done; i++) {
    const gs_frame *frame = gs_frame_at(places[i], env);
    // A stack with a hole would name the wrong caller.
    if (frame) {
      add(to, frame);
    } else {
      to->is_done = true;
    }
  }
  to->is_done |= found < until;
}

static unsigned walk_thread(jthread thread, JNIEnv *env, gs_name *frames, unsigned most) {
  stack result = {.frames = frames, .most = most};
  jint from = 0, until = most < FIRST_STEP ? FIRST_STEP : MAX_DEPTH;
  for (; !result.is_done && until <= MAX_DEPTH; from = until, until *= 2) {
    add_range(&result, thread, env, from, until);
  }
  return result.count;
}

// The watch for stalls knows a thread that only makes native calls by its OS id alone.
static _Thread_local bool is_introduced;

static uint32_t id_to_introduce(void) {
  const gs_caller *caller = &gs_this_thread.caller;
  return is_introduced || caller->java_thread ? 0 : caller->os_thread;
}

static bool introduce(jthread thread, uintptr_t id) {
  return id && !(*jvmti)->SetThreadLocalStorage(jvmti, thread, (const void *)id);
}

jlong gs_os_thread_of(jobject thread) {
  void *id = NULL;
  if (gs_jvm.frames) (*jvmti)->GetThreadLocalStorage(jvmti, thread, &id);
  return id ? (jlong)id : -1;
}

static void walk_another(gs_walk *walk, JNIEnv *env) {
  jthread thread = gs_thread_running_on(walk->asker, env);
  if (!thread) return;
  introduce(thread, walk->os_thread);
  walk->count = walk_thread(thread, env, walk->frames, walk->most);
  (*env)->DeleteLocalRef(env, thread);
}

__attribute__((noinline)) static unsigned have_walked(JNIEnv *env, gs_name *frames, unsigned most) {
  gs_walk walk = {.run = walk_another, .asker = env, .os_thread = id_to_introduce(), .most = most};
  gs_ask_walker(vm, &walk);
  is_introduced |= walk.os_thread && walk.count;
  memcpy(frames, walk.frames, walk.count * sizeof *frames);
  return walk.count;
}

static unsigned walk(gs_name *frames, unsigned most, bool in_hook) {
  JNIEnv *env;
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) || (in_hook && !gs_is_in_native(env))) {
    return 0;
  }
  int saved = errno;
  unsigned count = 0;
  jthread thread = NULL;
  if (in_hook && (waits_for_carriers || gs_has_critical_downcalls)) {
    count = have_walked(env, frames, most);
  } else if (!names_thread || !(*jvmti)->GetCurrentThread(jvmti, &thread)) {
    if (in_hook) is_introduced |= introduce(thread, id_to_introduce());
    count = walk_thread(thread, in_hook ? NULL : env, frames, most);
    if (thread) (*env)->DeleteLocalRef(env, thread);
  }
  errno = saved;
  return count;
}

static void JNICALL at_death(jvmtiEnv *environment, JNIEnv *env) {
  (void)environment, (void)env;
  gs_dismiss_walker();
}

bool gs_start_walks(JNIEnv *env, jobject current_thread, const char *libraries, int java_version) {
  jvmtiCapabilities wanted = {.can_get_line_numbers = 1, .can_get_source_file_name = 1};
  if ((*env)->GetJavaVM(env, &vm) || (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
      (*jvmti)->AddCapabilities(jvmti, &wanted)) {
    return false;
  }
  jvmtiEventCallbacks callbacks = {.VMDeath = at_death};
  (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
  (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
  names_thread = java_version > 18 && java_version < 25;
  waits_for_carriers = names_thread && java_version != 21;
  gs_learn_threads(jvmti, env, current_thread);
  gs_frames_start(jvmti, libraries);
  gs_jvm.publish = gs_publish_frame;
  gs_jvm.frames = walk;
  return true;
}
