#include "backends/driver/threads.h"

#include <stdlib.h>

typedef struct {
  gs_runtime_thread description;
  void *(*run)(void *);
  void *argument;
} thread_start;

static _Thread_local gs_runtime_thread *this_thread;

static gs_shared_origin find_none(gs_operation operation) {
  (void)operation;
  return 0;
}

// Destructors of thread-local data can make calls after the frame has gone.
static void forget(void *unused) {
  (void)unused;
  this_thread = NULL;
  gs_find_origins_with(find_none);
}

static void *run_marked(void *data) {
  thread_start start = *(thread_start *)data;
  free(data);
  this_thread = &start.description;
  gs_find_origins_with(start.description.find_origin);
  void *result;
  pthread_cleanup_push(forget, NULL);
  result = start.run(start.argument);
  pthread_cleanup_pop(true);
  return result;
}

int gs_start_runtime_thread(const gs_runtime_thread *description, pthread_t *thread,
                            const pthread_attr_t *attributes, void *(*run)(void *),
                            void *argument) {
  thread_start *start = malloc(sizeof *start);
  if (!start) return pthread_create(thread, attributes, run, argument);
  *start = (thread_start){*description, run, argument};
  int error = pthread_create(thread, attributes, run_marked, start);
  if (error) free(start);
  return error;
}

static int create_rocm_thread(pthread_t *thread, const pthread_attr_t *attributes,
                              void *(*run)(void *), void *argument) {
  const gs_runtime_thread description = {.owner = GS_ROCM_THREAD, .find_origin = find_none};
  return gs_start_runtime_thread(&description, thread, attributes, run, argument);
}

void gs_claim_threads_of(const gs_library *library) {
  gs_library_patch(library, "pthread_create", create_rocm_thread);
}

gs_runtime_thread *gs_this_runtime_thread(void) { return this_thread; }

gs_thread_owner gs_this_thread_owner(void) {
  return this_thread ? this_thread->owner : GS_APPLICATION_THREAD;
}

bool gs_has_pin_for(gs_shared_origin origin) {
  for (unsigned i = 0; this_thread && i < this_thread->pin_count && i < GS_REMEMBERED_PINS; i++) {
    if (this_thread->pins[i].address && this_thread->pins[i].origin == origin) return true;
  }
  return false;
}
