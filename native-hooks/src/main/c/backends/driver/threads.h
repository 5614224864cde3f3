// Tells the threads that AMD's runtimes start for themselves from the application's.
#ifndef GPUSPAN_DRIVER_THREADS_H
#define GPUSPAN_DRIVER_THREADS_H

#include <pthread.h>

#include "calls/adoption.h"
#include "interpose/library.h"

typedef enum { GS_APPLICATION_THREAD, GS_ROCM_THREAD, GS_OPENCL_THREAD } gs_thread_owner;

enum { GS_REMEMBERED_PINS = 64 };

// It lies on its thread's stack, and only that thread uses it.
typedef struct {
  gs_thread_owner owner;
  gs_origin_finder *find_origin;
  gs_shared_origin started_by;

  // The latest pins of host memory. One may be undone during a later command than its own.
  struct gs_pin {
    const void *address;
    gs_shared_origin origin;
  } pins[GS_REMEMBERED_PINS];
  unsigned pin_count;
} gs_runtime_thread;

// pthread_create, for a thread of which the first three members are given.
int gs_start_runtime_thread(const gs_runtime_thread *description, pthread_t *thread,
                            const pthread_attr_t *attributes, void *(*run)(void *), void *argument);

// Takes the threads that the library starts from now on for ROCm's. Nothing tells whom they work
// for.
void gs_claim_threads_of(const gs_library *library);

// NULL on the application's threads.
gs_runtime_thread *gs_this_runtime_thread(void);

gs_thread_owner gs_this_thread_owner(void);

// Whether this thread has yet to undo a pin that it made for the origin.
bool gs_has_pin_for(gs_shared_origin origin);

#endif
