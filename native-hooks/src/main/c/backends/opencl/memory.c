#include "backends/opencl/memory.h"

#include "backends/opencl/devices.h"

size_t gs_cl_memory_size(cl_mem memory) {
  size_t bytes = 0;
  return gs_cl.clGetMemObjectInfo(memory, OCL_MEM_SIZE, sizeof bytes, &bytes, NULL) ? 0 : bytes;
}

// An image can be a view of a buffer, which has been counted already.
static bool is_view(cl_mem memory) {
  cl_mem owner = NULL;
  gs_cl.clGetMemObjectInfo(memory, OCL_MEM_ASSOCIATED_MEMOBJECT, sizeof owner, &owner, NULL);
  return owner;
}

enum { OWNER_SHIFT = 48 };

static void destroyed(cl_mem memory, void *data) {
  (void)memory;
  uintptr_t packed = (uintptr_t)data, owner = packed >> OWNER_SHIFT;
  gs_object_gone((gs_object){.bytes = packed - (owner << OWNER_SHIFT), .owner = (uint16_t)owner});
}

// Only the runtime knows when memory is freed: sub-buffers and commands delay that. So its callback
// ends the count, and what is filed under the handle serves only to find the last release.
static void count(gs_call *call, cl_context context, cl_mem memory, size_t bytes) {
  if (bytes >> OWNER_SHIFT || !gs_cl.clSetMemObjectDestructorCallback) return;
  uintptr_t owner =
      gs_count_object(GS_OPENCL, GS_MEMORY, call->record.name, gs_cl_device_number(context), bytes);
  void *data = (void *)(owner << OWNER_SHIFT | bytes);
  if (gs_cl.clSetMemObjectDestructorCallback(memory, destroyed, data)) destroyed(memory, data);
  gs_file_object(memory, (gs_object){.bytes = bytes});
}

static cl_mem allocated(gs_call *call, cl_context context, cl_mem memory, size_t bytes,
                        const cl_int *error) {
  call->record.end = gs_now_since(call->record.start);
  if (memory && !bytes && !is_view(memory)) bytes = gs_cl_memory_size(memory);
  if (bytes && bytes <= GS_MAX_VALUE) {
    gs_put(&call->record, &GS_MEMORY_BYTES, bytes);
    if (memory) count(call, context, memory, bytes);
  }
  gs_cl_end(call, memory ? OCL_SUCCESS : *error);
  return memory;
}

#define ALLOCATOR(result, name, parameters, arguments, bytes)             \
  cl_mem gs_##name parameters {                                           \
    GS_CL_CATCH(error);                                                   \
    GS_CL_BEGIN(call);                                                    \
    return allocated(&call, context, gs_cl.name arguments, bytes, error); \
  }
GS_CL_ALLOCATORS(ALLOCATOR)

cl_mem gs_clCreateBufferWithPropertiesINTEL(GS_CL_REAL(clCreateBufferWithPropertiesINTEL),
                                            cl_context context, const cl_properties *properties,
                                            cl_bitfield flags, size_t bytes, void *host,
                                            cl_int *error) {
  GS_CL_CATCH(error);
  GS_CL_BEGIN(call);
  return allocated(&call, context, real(context, properties, flags, bytes, host, error), bytes,
                   error);
}

cl_int gs_clReleaseMemObject(cl_mem memory) {
  GS_CL_BEGIN(call);
  gs_object released = gs_take_object(memory);
  cl_int result = gs_cl.clReleaseMemObject(memory);
  gs_end_free(&call.record, memory, released, !result);
  return gs_cl_end(&call, result);
}
