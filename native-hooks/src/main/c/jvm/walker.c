#include "jvm/walker.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <time.h>

#include "record/clock.h"
#include "record/loss.h"

enum { MS = 1000 * 1000, SECOND = 1000 * MS, STACK_BYTES = 512 << 10 };

// Whoever has the turn owns `request`. A hook that gives up leaves its turn to the walker.
static sem_t turn, asked, answered;
static gs_walk request;
enum { NOT_STARTED, IDLE, AWAITED, ABANDONED };
static atomic_int state;
static atomic_bool is_dismissed;
static _Atomic uint64_t last_failure;

static void *serve(void *argument) {
  JavaVM *vm = argument;
  JavaVMAttachArgs identity = {JNI_VERSION_1_8, "gpuspan-walker", NULL};
  for (;;) {
    while (sem_wait(&asked)) continue;
    JNIEnv *env;
    // Only the first success does anything. Attaching fails while the heap is full.
    if (is_dismissed) {
      (*vm)->DetachCurrentThread(vm);
    } else if (!(*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, &identity)) {
      request.run(&request, env);
    }
    sem_post(atomic_exchange(&state, IDLE) == AWAITED ? &answered : &turn);
  }
  return NULL;
}

static bool start(JavaVM *vm) {
  pthread_attr_t attributes;
  if (sem_init(&turn, 0, 1) || sem_init(&asked, 0, 0) || sem_init(&answered, 0, 0) ||
      pthread_attr_init(&attributes)) {
    return false;
  }
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  bool started = !pthread_create(&(pthread_t){0}, &attributes, serve, vm);
  pthread_attr_destroy(&attributes);
  return started;
}

static bool is_running(JavaVM *vm) {
  static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
  if (state != NOT_STARTED) return true;
  pthread_mutex_lock(&starting);
  if (state == NOT_STARTED && start(vm)) state = IDLE;
  pthread_mutex_unlock(&starting);
  return state != NOT_STARTED;
}

static bool await(sem_t *semaphore, const struct timespec *deadline) {
  while (sem_timedwait(semaphore, deadline)) {
    if (errno != EINTR) return false;
  }
  return true;
}

// A hook that waits in vain may be prolonging a pause of the whole JVM, so that is kept rare.
static uint64_t patience(void) {
  uint64_t failed = last_failure,
           earned = failed ? 2 * MS + (gs_now_since(failed) - failed) / 100 : UINT64_MAX;
  return earned < 100 * MS ? earned : 100 * MS;
}

static bool ask(gs_walk *walk) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  uint64_t ns = deadline.tv_nsec + patience();
  deadline = (struct timespec){deadline.tv_sec + ns / SECOND, ns % SECOND};
  if (state == ABANDONED || !await(&turn, &deadline)) return false;
  request = *walk;
  state = AWAITED;
  sem_post(&asked);
  if (!await(&answered, &deadline)) {
    if (atomic_compare_exchange_strong(&state, &(int){AWAITED}, ABANDONED)) return false;
    while (sem_wait(&answered)) continue;
  }
  *walk = request;
  sem_post(&turn);
  return true;
}

void gs_ask_walker(JavaVM *vm, gs_walk *walk) {
  if (is_running(vm) && ask(walk)) return;
  last_failure = gs_now();
  GS_NOTICE_ONCE("the JVM did not give a stack in time, so some GPU calls have no line");
}

void gs_dismiss_walker(void) {
  is_dismissed = true;
  if (state != NOT_STARTED) ask(&(gs_walk){0});
}
