// Tells the threads that AMD's runtimes start for themselves from the application's.
#ifndef GPUSPAN_DRIVER_THREADS_H
#define GPUSPAN_DRIVER_THREADS_H

#include "interpose/library.h"

typedef enum { GS_APPLICATION_THREAD, GS_ROCM_THREAD, GS_OPENCL_THREAD } gs_thread_owner;

// Marks the threads that the library starts from now on.
void gs_mark_threads_of(const gs_library *library, gs_thread_owner owner);

gs_thread_owner gs_this_thread_owner(void);

#endif
