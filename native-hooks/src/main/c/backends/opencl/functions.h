// The loader's functions that are hooked. A row is X(result, name, parameters, ...), and the table
// that it stands in decides which wrapper it gets.
#ifndef GPUSPAN_OPENCL_FUNCTIONS_H
#define GPUSPAN_OPENCL_FUNCTIONS_H

#include "backends/opencl/abi.h"

// clang-format off
#define GS_CL_INFO cl_uint what, size_t size, void *value, size_t *size_out
#define GS_CL_INFO_ARGS what, size, value, size_out
#define GS_CL_WAITS cl_uint wait_count, const cl_event *waits, cl_event *event
#define GS_CL_WAITS_ARGS wait_count, waits, event
#define GS_CL_RECT                                                                              \
  const size_t *origin_a, const size_t *origin_b, const size_t *region, size_t row_a,           \
  size_t slice_a, size_t row_b, size_t slice_b
#define GS_CL_RECT_ARGS origin_a, origin_b, region, row_a, slice_a, row_b, slice_b

// Calls that become a span only when they fail (calls.c). Then: arguments.
#define GS_CL_GETTER(X, name, type)                                                             \
  X(cl_int, name, (type object, GS_CL_INFO), (object, GS_CL_INFO_ARGS))
#define GS_CL_GETTER_2(X, name, type, part_type)                                                \
  X(cl_int, name, (type object, part_type part, GS_CL_INFO), (object, part, GS_CL_INFO_ARGS))
#define GS_CL_CHATTY(X)                                                                         \
  GS_CL_GETTER(X, clGetPlatformInfo, cl_platform_id)                                            \
  GS_CL_GETTER(X, clGetDeviceInfo, cl_device_id)                                                \
  GS_CL_GETTER(X, clGetContextInfo, cl_context)                                                 \
  GS_CL_GETTER(X, clGetMemObjectInfo, cl_mem)                                                   \
  GS_CL_GETTER(X, clGetImageInfo, cl_mem)                                                       \
  GS_CL_GETTER(X, clGetPipeInfo, cl_mem)                                                        \
  GS_CL_GETTER(X, clGetSamplerInfo, cl_sampler)                                                 \
  GS_CL_GETTER(X, clGetProgramInfo, cl_program)                                                 \
  GS_CL_GETTER(X, clGetKernelInfo, cl_kernel)                                                   \
  GS_CL_GETTER_2(X, clGetProgramBuildInfo, cl_program, cl_device_id)                            \
  GS_CL_GETTER_2(X, clGetKernelWorkGroupInfo, cl_kernel, cl_device_id)                          \
  GS_CL_GETTER_2(X, clGetKernelArgInfo, cl_kernel, cl_uint)                                     \
  X(cl_int, clRetainContext, (cl_context context), (context))                                   \
  X(cl_int, clRetainSampler, (cl_sampler sampler), (sampler))                                   \
  X(cl_int, clReleaseSampler, (cl_sampler sampler), (sampler))                                  \
  X(cl_int, clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),  \
    (kernel, index, size, value))                                                               \
  X(cl_int, clSetKernelArgSVMPointer, (cl_kernel kernel, cl_uint index, const void *value),     \
    (kernel, index, value))                                                                     \
  X(cl_int, clSetKernelExecInfo,                                                                \
    (cl_kernel kernel, cl_uint what, size_t size, const void *value),                           \
    (kernel, what, size, value))                                                                \
  X(cl_int, clSetMemObjectDestructorCallback,                                                   \
    (cl_mem memory, gs_cl_memory_callback *callback, void *data), (memory, callback, data))

// The same for calls that return an object (calls.c). Then: arguments.
#define GS_CL_CHATTY_CREATORS(X)                                                                \
  X(cl_sampler, clCreateSampler,                                                                \
    (cl_context context, cl_bool normalised, cl_uint addressing, cl_uint filter, cl_int *error),\
    (context, normalised, addressing, filter, error))                                           \
  X(cl_sampler, clCreateSamplerWithProperties,                                                  \
    (cl_context context, const cl_properties *properties, cl_int *error),                       \
    (context, properties, error))

// Calls that add a reference to a counted object (calls.c).
#define GS_CL_RETAINS(X)                                                                        \
  X(cl_int, clRetainMemObject, (cl_mem object))                                                 \
  X(cl_int, clRetainProgram, (cl_program object))                                               \
  X(cl_int, clRetainKernel, (cl_kernel object))                                                 \
  X(cl_int, clRetainEvent, (cl_event object))

// Calls with a span and nothing more to tell (calls.c). Then: arguments.
#define GS_CL_PLAIN(X)                                                                          \
  X(cl_int, clReleaseContext, (cl_context context), (context))

// The same for those that can return an `event` (events.c). Then: arguments.
#define GS_CL_MARKERS(X)                                                                        \
  X(cl_int, clEnqueueMarker, (cl_command_queue queue, cl_event *event), (queue, event))         \
  X(cl_int, clEnqueueMarkerWithWaitList, (cl_command_queue queue, GS_CL_WAITS),                 \
    (queue, GS_CL_WAITS_ARGS))                                                                  \
  X(cl_int, clEnqueueBarrierWithWaitList, (cl_command_queue queue, GS_CL_WAITS),                \
    (queue, GS_CL_WAITS_ARGS))

// The same for calls that return an object (calls.c). Then: arguments.
#define GS_CL_PLAIN_CREATORS(X)                                                                 \
  X(cl_context, clCreateContext,                                                                \
    (const intptr_t *properties, cl_uint count, const cl_device_id *devices,                    \
     gs_cl_context_callback *callback, void *data, cl_int *error),                              \
    (properties, count, devices, callback, data, error))                                        \
  X(cl_context, clCreateContextFromType,                                                        \
    (const intptr_t *properties, cl_bitfield type, gs_cl_context_callback *callback,            \
     void *data, cl_int *error),                                                                \
    (properties, type, callback, data, error))                                                  \
  X(cl_mem, clCreateSubBuffer,                                                                  \
    (cl_mem buffer, cl_bitfield flags, cl_uint type, const void *region, cl_int *error),        \
    (buffer, flags, type, region, error))                                                       \
  X(cl_mem, clCreateFromGLBuffer,                                                               \
    (cl_context context, cl_bitfield flags, cl_uint object, cl_int *error),                     \
    (context, flags, object, error))                                                            \
  X(cl_mem, clCreateFromGLRenderbuffer,                                                         \
    (cl_context context, cl_bitfield flags, cl_uint object, cl_int *error),                     \
    (context, flags, object, error))                                                            \
  X(cl_mem, clCreateFromGLTexture,                                                              \
    (cl_context context, cl_bitfield flags, cl_uint target, cl_int level, cl_uint object,       \
     cl_int *error),                                                                            \
    (context, flags, target, level, object, error))

// Allocations (memory.c). Then: arguments, and the bytes asked for if the arguments tell.
#define GS_CL_ALLOCATORS(X)                                                                     \
  X(cl_mem, clCreateBuffer,                                                                     \
    (cl_context context, cl_bitfield flags, size_t bytes, void *host, cl_int *error),           \
    (context, flags, bytes, host, error), bytes)                                                \
  X(cl_mem, clCreateBufferWithProperties,                                                       \
    (cl_context context, const cl_properties *properties, cl_bitfield flags, size_t bytes,      \
     void *host, cl_int *error),                                                                \
    (context, properties, flags, bytes, host, error), bytes)                                    \
  X(cl_mem, clCreateImage,                                                                      \
    (cl_context context, cl_bitfield flags, const cl_image_format *format,                      \
     const cl_image_desc *shape, void *host, cl_int *error),                                    \
    (context, flags, format, shape, host, error), 0)                                            \
  X(cl_mem, clCreateImageWithProperties,                                                        \
    (cl_context context, const cl_properties *properties, cl_bitfield flags,                    \
     const cl_image_format *format, const cl_image_desc *shape, void *host, cl_int *error),     \
    (context, properties, flags, format, shape, host, error), 0)                                \
  X(cl_mem, clCreateImage2D,                                                                    \
    (cl_context context, cl_bitfield flags, const cl_image_format *format, size_t width,        \
     size_t height, size_t row, void *host, cl_int *error),                                     \
    (context, flags, format, width, height, row, host, error), 0)                               \
  X(cl_mem, clCreateImage3D,                                                                    \
    (cl_context context, cl_bitfield flags, const cl_image_format *format, size_t width,        \
     size_t height, size_t depth, size_t row, size_t slice, void *host, cl_int *error),         \
    (context, flags, format, width, height, depth, row, slice, host, error), 0)                 \
  X(cl_mem, clCreatePipe,                                                                       \
    (cl_context context, cl_bitfield flags, cl_uint packet_bytes, cl_uint packets,              \
     const intptr_t *properties, cl_int *error),                                                \
    (context, flags, packet_bytes, packets, properties, error), 0)

// Commands that the device is timed on (enqueue.c). Then: arguments, and a call that describes the
// work once the runtime has answered.
#define GS_CL_SHARING(X, name, label)                                                           \
  X(cl_int, name, (cl_command_queue queue, cl_uint count, const cl_mem *objects, GS_CL_WAITS),  \
    (queue, count, objects, GS_CL_WAITS_ARGS), other(&e, GS_NAME(label), 0))
#define GS_CL_ENQUEUES(X)                                                                       \
  X(cl_int, clEnqueueNDRangeKernel,                                                             \
    (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,        \
     const size_t *grid, const size_t *workgroup, GS_CL_WAITS),                                 \
    (queue, kernel, dimensions, offset, grid, workgroup, GS_CL_WAITS_ARGS),                     \
    launch(&e, kernel, dimensions, grid, workgroup))                                            \
  X(cl_int, clEnqueueTask, (cl_command_queue queue, cl_kernel kernel, GS_CL_WAITS),             \
    (queue, kernel, GS_CL_WAITS_ARGS),                                                          \
    launch(&e, kernel, 1, &(size_t){1}, &(size_t){1}))                                          \
  X(cl_int, clEnqueueNativeKernel,                                                              \
    (cl_command_queue queue, gs_cl_native_kernel *function, void *arguments, size_t bytes,      \
     cl_uint count, const cl_mem *objects, const void **places, GS_CL_WAITS),                   \
    (queue, function, arguments, bytes, count, objects, places, GS_CL_WAITS_ARGS),              \
    e.work.name = GS_NAME("native kernel"))                                                     \
  X(cl_int, clEnqueueReadBuffer,                                                                \
    (cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,      \
     void *host, GS_CL_WAITS),                                                                  \
    (queue, buffer, blocking, offset, bytes, host, GS_CL_WAITS_ARGS),                           \
    copy(&e, GS_DEVICE_TO_HOST, bytes, blocking))                                               \
  X(cl_int, clEnqueueWriteBuffer,                                                               \
    (cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,      \
     const void *host, GS_CL_WAITS),                                                            \
    (queue, buffer, blocking, offset, bytes, host, GS_CL_WAITS_ARGS),                           \
    copy(&e, GS_HOST_TO_DEVICE, bytes, blocking))                                               \
  X(cl_int, clEnqueueCopyBuffer,                                                                \
    (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,      \
     size_t bytes, GS_CL_WAITS),                                                                \
    (queue, from, to, from_offset, to_offset, bytes, GS_CL_WAITS_ARGS),                         \
    copy(&e, GS_DEVICE_TO_DEVICE, bytes, false))                                                \
  X(cl_int, clEnqueueReadBufferRect,                                                            \
    (cl_command_queue queue, cl_mem buffer, cl_bool blocking, GS_CL_RECT, void *host,           \
     GS_CL_WAITS),                                                                              \
    (queue, buffer, blocking, GS_CL_RECT_ARGS, host, GS_CL_WAITS_ARGS),                         \
    copy(&e, GS_DEVICE_TO_HOST, volume(&e, region), blocking))                                  \
  X(cl_int, clEnqueueWriteBufferRect,                                                           \
    (cl_command_queue queue, cl_mem buffer, cl_bool blocking, GS_CL_RECT, const void *host,     \
     GS_CL_WAITS),                                                                              \
    (queue, buffer, blocking, GS_CL_RECT_ARGS, host, GS_CL_WAITS_ARGS),                         \
    copy(&e, GS_HOST_TO_DEVICE, volume(&e, region), blocking))                                  \
  X(cl_int, clEnqueueCopyBufferRect,                                                            \
    (cl_command_queue queue, cl_mem from, cl_mem to, GS_CL_RECT, GS_CL_WAITS),                  \
    (queue, from, to, GS_CL_RECT_ARGS, GS_CL_WAITS_ARGS),                                       \
    copy(&e, GS_DEVICE_TO_DEVICE, volume(&e, region), false))                                   \
  X(cl_int, clEnqueueReadImage,                                                                 \
    (cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,              \
     const size_t *region, size_t row, size_t slice, void *host, GS_CL_WAITS),                  \
    (queue, image, blocking, origin, region, row, slice, host, GS_CL_WAITS_ARGS),               \
    copy(&e, GS_DEVICE_TO_HOST, image_bytes(&e, image, region), blocking))                      \
  X(cl_int, clEnqueueWriteImage,                                                                \
    (cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,              \
     const size_t *region, size_t row, size_t slice, const void *host, GS_CL_WAITS),            \
    (queue, image, blocking, origin, region, row, slice, host, GS_CL_WAITS_ARGS),               \
    copy(&e, GS_HOST_TO_DEVICE, image_bytes(&e, image, region), blocking))                      \
  X(cl_int, clEnqueueCopyImage,                                                                 \
    (cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,                 \
     const size_t *to_origin, const size_t *region, GS_CL_WAITS),                               \
    (queue, from, to, from_origin, to_origin, region, GS_CL_WAITS_ARGS),                        \
    copy(&e, GS_DEVICE_TO_DEVICE, image_bytes(&e, from, region), false))                        \
  X(cl_int, clEnqueueCopyImageToBuffer,                                                         \
    (cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t *origin,                 \
     const size_t *region, size_t offset, GS_CL_WAITS),                                         \
    (queue, image, buffer, origin, region, offset, GS_CL_WAITS_ARGS),                           \
    copy(&e, GS_DEVICE_TO_DEVICE, image_bytes(&e, image, region), false))                       \
  X(cl_int, clEnqueueCopyBufferToImage,                                                         \
    (cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset, const size_t *origin,  \
     const size_t *region, GS_CL_WAITS),                                                        \
    (queue, buffer, image, offset, origin, region, GS_CL_WAITS_ARGS),                           \
    copy(&e, GS_DEVICE_TO_DEVICE, image_bytes(&e, image, region), false))                       \
  X(cl_int, clEnqueueSVMMemcpy,                                                                 \
    (cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t bytes,        \
     GS_CL_WAITS),                                                                              \
    (queue, blocking, to, from, bytes, GS_CL_WAITS_ARGS),                                       \
    copy(&e, gs_cl_svm_direction(from, to), bytes, blocking))                                   \
  X(cl_int, clEnqueueFillBuffer,                                                                \
    (cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_bytes,          \
     size_t offset, size_t bytes, GS_CL_WAITS),                                                 \
    (queue, buffer, pattern, pattern_bytes, offset, bytes, GS_CL_WAITS_ARGS),                   \
    other(&e, GS_NAME("fill"), bytes))                                                          \
  X(cl_int, clEnqueueFillImage,                                                                 \
    (cl_command_queue queue, cl_mem image, const void *colour, const size_t *origin,            \
     const size_t *region, GS_CL_WAITS),                                                        \
    (queue, image, colour, origin, region, GS_CL_WAITS_ARGS),                                   \
    other(&e, GS_NAME("fill"), image_bytes(&e, image, region)))                                 \
  X(cl_int, clEnqueueSVMMemFill,                                                                \
    (cl_command_queue queue, void *pointer, const void *pattern, size_t pattern_bytes,          \
     size_t bytes, GS_CL_WAITS),                                                                \
    (queue, pointer, pattern, pattern_bytes, bytes, GS_CL_WAITS_ARGS),                          \
    other(&e, GS_NAME("fill"), bytes))                                                          \
  X(cl_int, clEnqueueSVMMap,                                                                    \
    (cl_command_queue queue, cl_bool blocking, cl_bitfield flags, void *pointer, size_t bytes,  \
     GS_CL_WAITS),                                                                              \
    (queue, blocking, flags, pointer, bytes, GS_CL_WAITS_ARGS),                                 \
    map(&e, pointer, flags, bytes, blocking))                                                   \
  X(cl_int, clEnqueueSVMUnmap, (cl_command_queue queue, void *pointer, GS_CL_WAITS),            \
    (queue, pointer, GS_CL_WAITS_ARGS), unmap(&e, pointer))                                     \
  X(cl_int, clEnqueueUnmapMemObject,                                                            \
    (cl_command_queue queue, cl_mem memory, void *pointer, GS_CL_WAITS),                        \
    (queue, memory, pointer, GS_CL_WAITS_ARGS), unmap(&e, pointer))                             \
  X(cl_int, clEnqueueMigrateMemObjects,                                                         \
    (cl_command_queue queue, cl_uint count, const cl_mem *objects, cl_bitfield flags,           \
     GS_CL_WAITS),                                                                              \
    (queue, count, objects, flags, GS_CL_WAITS_ARGS),                                           \
    other(&e, GS_NAME("migrate"), object_bytes(&e, count, objects)))                            \
  X(cl_int, clEnqueueSVMMigrateMem,                                                             \
    (cl_command_queue queue, cl_uint count, const void **pointers, const size_t *sizes,         \
     cl_bitfield flags, GS_CL_WAITS),                                                           \
    (queue, count, pointers, sizes, flags, GS_CL_WAITS_ARGS),                                   \
    other(&e, GS_NAME("migrate"), svm_bytes(&e, count, pointers, sizes)))                       \
  GS_CL_SHARING(X, clEnqueueAcquireGLObjects, "acquire GL objects")                             \
  GS_CL_SHARING(X, clEnqueueReleaseGLObjects, "release GL objects")                             \
  GS_CL_SHARING(X, clEnqueueAcquireEGLObjectsKHR, "acquire EGL objects")                        \
  GS_CL_SHARING(X, clEnqueueReleaseEGLObjectsKHR, "release EGL objects")

// The same for commands that return the address `mapped` (enqueue.c).
#define GS_CL_MAPS(X)                                                                           \
  X(void *, clEnqueueMapBuffer,                                                                 \
    (cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_bitfield flags, size_t offset, \
     size_t bytes, GS_CL_WAITS, cl_int *error),                                                 \
    (queue, buffer, blocking, flags, offset, bytes, GS_CL_WAITS_ARGS, error),                   \
    map(&e, mapped, flags, bytes, blocking))                                                    \
  X(void *, clEnqueueMapImage,                                                                  \
    (cl_command_queue queue, cl_mem image, cl_bool blocking, cl_bitfield flags,                 \
     const size_t *origin, const size_t *region, size_t *row, size_t *slice, GS_CL_WAITS,       \
     cl_int *error),                                                                            \
    (queue, image, blocking, flags, origin, region, row, slice, GS_CL_WAITS_ARGS, error),       \
    map(&e, mapped, flags, image_bytes(&e, image, region), blocking))

// Calls that make a program (programs.c). Then: arguments, and the hash of its content.
#define GS_CL_PROGRAM_CREATORS(X)                                                               \
  X(cl_program, clCreateProgramWithSource,                                                      \
    (cl_context context, cl_uint count, const char **parts, const size_t *lengths,              \
     cl_int *error),                                                                            \
    (context, count, parts, lengths, error), hash_source(count, parts, lengths))                \
  X(cl_program, clCreateProgramWithBinary,                                                      \
    (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *lengths,     \
     const unsigned char **binaries, cl_int *statuses, cl_int *error),                          \
    (context, count, devices, lengths, binaries, statuses, error),                              \
    hash_bytes(GS_EMPTY_HASH, binaries[0], lengths[0]))                                         \
  X(cl_program, clCreateProgramWithIL,                                                          \
    (cl_context context, const void *code, size_t length, cl_int *error),                       \
    (context, code, length, error), hash_bytes(GS_EMPTY_HASH, code, length))                    \
  X(cl_program, clCreateProgramWithBuiltInKernels,                                              \
    (cl_context context, cl_uint count, const cl_device_id *devices, const char *names,         \
     cl_int *error),                                                                            \
    (context, count, devices, names, error), hash_text(GS_EMPTY_HASH, names))

// Calls whose wrappers are written out. Then: the file that has it.
#define GS_CL_SPECIAL(X)                                                                        \
  X(cl_int, clGetPlatformIDs, (cl_uint, cl_platform_id *, cl_uint *), calls)                    \
  X(cl_int, clGetDeviceIDs,                                                                     \
    (cl_platform_id, cl_bitfield, cl_uint, cl_device_id *, cl_uint *), calls)                   \
  X(void *, clGetExtensionFunctionAddress, (const char *), extensions)                          \
  X(void *, clGetExtensionFunctionAddressForPlatform, (cl_platform_id, const char *),           \
    extensions)                                                                                 \
  X(cl_int, clFlush, (cl_command_queue), enqueue)                                               \
  X(cl_int, clFinish, (cl_command_queue), enqueue)                                              \
  X(cl_int, clWaitForEvents, (cl_uint, const cl_event *), enqueue)                              \
  X(cl_command_queue, clCreateCommandQueue,                                                     \
    (cl_context, cl_device_id, cl_bitfield, cl_int *), profiling)                               \
  X(cl_command_queue, clCreateCommandQueueWithProperties,                                       \
    (cl_context, cl_device_id, const cl_properties *, cl_int *), profiling)                     \
  X(cl_int, clRetainCommandQueue, (cl_command_queue), profiling)                                \
  X(cl_int, clReleaseCommandQueue, (cl_command_queue), profiling)                               \
  X(cl_int, clGetCommandQueueInfo, (cl_command_queue, GS_CL_INFO), profiling)                   \
  X(cl_int, clSetCommandQueueProperty,                                                          \
    (cl_command_queue, cl_bitfield, cl_bool, cl_bitfield *), profiling)                         \
  X(cl_int, clGetEventProfilingInfo, (cl_event, GS_CL_INFO), profiling)                         \
  X(cl_event, clCreateUserEvent, (cl_context, cl_int *), events)                                \
  X(cl_int, clSetUserEventStatus, (cl_event, cl_int), events)                                   \
  X(cl_int, clEnqueueBarrier, (cl_command_queue), events)                                       \
  X(cl_int, clEnqueueWaitForEvents, (cl_command_queue, cl_uint, const cl_event *), events)      \
  X(cl_int, clGetEventInfo, (cl_event, GS_CL_INFO), events)                                     \
  X(cl_int, clReleaseEvent, (cl_event), events)                                                 \
  X(cl_int, clSetEventCallback, (cl_event, cl_int, gs_cl_event_callback *, void *), callbacks)  \
  X(cl_int, clReleaseMemObject, (cl_mem), memory)                                               \
  X(void *, clSVMAlloc, (cl_context, cl_bitfield, size_t, cl_uint), svm)                        \
  X(void, clSVMFree, (cl_context, void *), svm)                                                 \
  X(cl_int, clEnqueueSVMFree,                                                                   \
    (cl_command_queue, cl_uint, void **, gs_cl_svm_callback *, void *, GS_CL_WAITS), svm)       \
  X(cl_int, clBuildProgram,                                                                     \
    (cl_program, cl_uint, const cl_device_id *, const char *, gs_cl_program_callback *, void *),\
    programs)                                                                                   \
  X(cl_int, clCompileProgram,                                                                   \
    (cl_program, cl_uint, const cl_device_id *, const char *, cl_uint, const cl_program *,      \
     const char **, gs_cl_program_callback *, void *), programs)                                \
  X(cl_program, clLinkProgram,                                                                  \
    (cl_context, cl_uint, const cl_device_id *, const char *, cl_uint, const cl_program *,      \
     gs_cl_program_callback *, void *, cl_int *), programs)                                     \
  X(cl_int, clReleaseProgram, (cl_program), programs)                                           \
  X(cl_kernel, clCreateKernel, (cl_program, const char *, cl_int *), kernels)                   \
  X(cl_int, clCreateKernelsInProgram, (cl_program, cl_uint, cl_kernel *, cl_uint *), kernels)   \
  X(cl_kernel, clCloneKernel, (cl_kernel, cl_int *), kernels)                                   \
  X(cl_int, clReleaseKernel, (cl_kernel), kernels)

#define GS_CL_FUNCTIONS(X)                                                                      \
  GS_CL_CHATTY(X) GS_CL_CHATTY_CREATORS(X) GS_CL_PLAIN(X) GS_CL_PLAIN_CREATORS(X)               \
  GS_CL_RETAINS(X) GS_CL_MARKERS(X)                                                             \
  GS_CL_ALLOCATORS(X) GS_CL_ENQUEUES(X) GS_CL_MAPS(X) GS_CL_PROGRAM_CREATORS(X) GS_CL_SPECIAL(X)
// clang-format on

#endif
