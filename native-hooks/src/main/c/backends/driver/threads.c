#include "backends/driver/threads.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
  void *(*run)(void *);
  void *argument;
  gs_thread_owner owner;
} thread_start;

static _Thread_local gs_thread_owner this_owner;

static void *run_marked(void *data) {
  thread_start start = *(thread_start *)data;
  free(data);
  this_owner = start.owner;
  return start.run(start.argument);
}

static int create_marked(pthread_t *thread, const pthread_attr_t *attributes, thread_start start) {
  thread_start *copy = malloc(sizeof *copy);
  if (!copy) return pthread_create(thread, attributes, start.run, start.argument);
  *copy = start;
  int error = pthread_create(thread, attributes, run_marked, copy);
  if (error) free(copy);
  return error;
}

static int create_rocm_thread(pthread_t *thread, const pthread_attr_t *attributes,
                              void *(*run)(void *), void *argument) {
  return create_marked(thread, attributes, (thread_start){run, argument, GS_ROCM_THREAD});
}

static int create_opencl_thread(pthread_t *thread, const pthread_attr_t *attributes,
                                void *(*run)(void *), void *argument) {
  return create_marked(thread, attributes, (thread_start){run, argument, GS_OPENCL_THREAD});
}

void gs_mark_threads_of(const gs_library *library, gs_thread_owner owner) {
  gs_library_patch(library, "pthread_create",
                   owner == GS_OPENCL_THREAD ? create_opencl_thread : create_rocm_thread);
}

gs_thread_owner gs_this_thread_owner(void) { return this_owner; }
