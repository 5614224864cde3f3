// The extension functions that are hooked, in rows like those of functions.h. Every row has its
// arguments. Each platform has its own copy of such a function, so a wrapper takes the one to call
// as a first parameter, `real`.
#ifndef GPUSPAN_OPENCL_EXTENSION_FUNCTIONS_H
#define GPUSPAN_OPENCL_EXTENSION_FUNCTIONS_H

#include "backends/opencl/functions.h"

// clang-format off
// Calls that become a span only when they fail (calls.c).
#define GS_CL_CHATTY_EXTENSIONS(X)                                                              \
  X(cl_int, clSetKernelArgMemPointerINTEL, (cl_kernel kernel, cl_uint index, const void *value),\
    (kernel, index, value))                                                                     \
  X(cl_int, clGetMemAllocInfoINTEL, (cl_context context, const void *address, GS_CL_INFO),      \
    (context, address, GS_CL_INFO_ARGS))

// Commands (enqueue.c). Then: as in GS_CL_ENQUEUES.
#define GS_CL_EXTENSION_ENQUEUES(X)                                                             \
  X(cl_int, clEnqueueMemcpyINTEL,                                                               \
    (cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t bytes,        \
     GS_CL_WAITS),                                                                              \
    (queue, blocking, to, from, bytes, GS_CL_WAITS_ARGS),                                       \
    copy(&e, gs_cl_svm_direction(from, to), bytes, blocking))                                   \
  X(cl_int, clEnqueueMemFillINTEL,                                                              \
    (cl_command_queue queue, void *pointer, const void *pattern, size_t pattern_bytes,          \
     size_t bytes, GS_CL_WAITS),                                                                \
    (queue, pointer, pattern, pattern_bytes, bytes, GS_CL_WAITS_ARGS),                          \
    other(&e, GS_NAME("fill"), bytes))                                                          \
  X(cl_int, clEnqueueMemsetINTEL,                                                               \
    (cl_command_queue queue, void *pointer, cl_int value, size_t bytes, GS_CL_WAITS),           \
    (queue, pointer, value, bytes, GS_CL_WAITS_ARGS),                                           \
    other(&e, GS_NAME("fill"), bytes))                                                          \
  X(cl_int, clEnqueueMigrateMemINTEL,                                                           \
    (cl_command_queue queue, const void *pointer, size_t bytes, cl_bitfield flags, GS_CL_WAITS),\
    (queue, pointer, bytes, flags, GS_CL_WAITS_ARGS),                                           \
    other(&e, GS_NAME("migrate"), bytes))                                                       \
  X(cl_int, clEnqueueMemAdviseINTEL,                                                            \
    (cl_command_queue queue, const void *pointer, size_t bytes, cl_uint advice, GS_CL_WAITS),   \
    (queue, pointer, bytes, advice, GS_CL_WAITS_ARGS),                                          \
    other(&e, GS_NAME("advise"), bytes))

// Allocations and frees of unified shared memory (usm.c).
#define GS_CL_USM_ALLOCATOR(X, name)                                                            \
  X(void *, name,                                                                               \
    (cl_context context, cl_device_id device, const cl_properties *properties, size_t bytes,    \
     cl_uint alignment, cl_int *error),                                                         \
    (context, device, properties, bytes, alignment, error))
#define GS_CL_USM_ALLOCATORS(X)                                                                 \
  GS_CL_USM_ALLOCATOR(X, clDeviceMemAllocINTEL) GS_CL_USM_ALLOCATOR(X, clSharedMemAllocINTEL)
#define GS_CL_USM_FREES(X)                                                                      \
  X(cl_int, clMemFreeINTEL, (cl_context context, void *address), (context, address))            \
  X(cl_int, clMemBlockingFreeINTEL, (cl_context context, void *address), (context, address))

// Calls whose wrappers are written out. Then: the file that has it.
#define GS_CL_SPECIAL_EXTENSIONS(X)                                                             \
  X(void *, clHostMemAllocINTEL,                                                                \
    (cl_context context, const cl_properties *properties, size_t bytes, cl_uint alignment,      \
     cl_int *error),                                                                            \
    (context, properties, bytes, alignment, error), usm)                                        \
  X(cl_mem, clCreateBufferWithPropertiesINTEL,                                                  \
    (cl_context context, const cl_properties *properties, cl_bitfield flags, size_t bytes,      \
     void *host, cl_int *error),                                                                \
    (context, properties, flags, bytes, host, error), memory)                                   \
  X(cl_command_queue, clCreateCommandQueueWithPropertiesKHR,                                    \
    (cl_context context, cl_device_id device, const cl_properties *list, cl_int *error),        \
    (context, device, list, error), profiling)                                                  \
  X(cl_program, clCreateProgramWithILKHR,                                                       \
    (cl_context context, const void *code, size_t length, cl_int *error),                       \
    (context, code, length, error), programs)

// These have the same parameters in all revisions from 0.9.0 to 0.9.8 (command_buffers.c). The
// other clCommand functions gained one in 0.9.5, and not every runtime tells its revision truly, so
// the application calls them directly.
#define GS_CL_COMMAND_BUFFERS(X)                                                                \
  X(cl_command_buffer_khr, clCreateCommandBufferKHR,                                            \
    (cl_uint count, const cl_command_queue *queues, const cl_properties *properties,            \
     cl_int *error),                                                                            \
    (count, queues, properties, error))                                                         \
  X(cl_command_buffer_khr, clRemapCommandBufferKHR,                                             \
    (cl_command_buffer_khr buffer, cl_bool automatic, cl_uint count,                            \
     const cl_command_queue *queues, cl_uint command_count,                                     \
     const cl_mutable_command_khr *commands, cl_mutable_command_khr *remapped, cl_int *error),  \
    (buffer, automatic, count, queues, command_count, commands, remapped, error))               \
  X(cl_int, clRetainCommandBufferKHR, (cl_command_buffer_khr buffer), (buffer))                 \
  X(cl_int, clReleaseCommandBufferKHR, (cl_command_buffer_khr buffer), (buffer))                \
  X(cl_int, clFinalizeCommandBufferKHR, (cl_command_buffer_khr buffer), (buffer))               \
  X(cl_int, clCommandNDRangeKernelKHR,                                                          \
    (cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties *properties,     \
     cl_kernel kernel, cl_uint dimensions, const size_t *offset, const size_t *grid,            \
     const size_t *workgroup, cl_uint wait_count, const cl_uint *waits, cl_uint *point,         \
     cl_mutable_command_khr *command),                                                          \
    (buffer, queue, properties, kernel, dimensions, offset, grid, workgroup, wait_count, waits, \
     point, command))                                                                           \
  X(cl_int, clEnqueueCommandBufferKHR,                                                          \
    (cl_uint count, cl_command_queue *queues, cl_command_buffer_khr buffer, GS_CL_WAITS),       \
    (count, queues, buffer, GS_CL_WAITS_ARGS))

#define GS_CL_STABLE_EXTENSIONS(X)                                                              \
  GS_CL_CHATTY_EXTENSIONS(X) GS_CL_EXTENSION_ENQUEUES(X) GS_CL_USM_ALLOCATORS(X)                \
  GS_CL_USM_FREES(X) GS_CL_SPECIAL_EXTENSIONS(X)
#define GS_CL_EXTENSIONS(X) GS_CL_STABLE_EXTENSIONS(X) GS_CL_COMMAND_BUFFERS(X)
// clang-format on

#endif
