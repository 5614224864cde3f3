#include "backends/opencl/memory.h"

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

static void destroyed(cl_mem memory, void *bytes) {
  (void)memory;
  gs_memory_changed(GS_OPENCL, -(intptr_t)bytes);
}

// Only the runtime knows when memory is freed: retains, sub-buffers and commands all delay that.
static bool watch(cl_mem memory, size_t bytes) {
  return gs_cl.clSetMemObjectDestructorCallback &&
         !gs_cl.clSetMemObjectDestructorCallback(memory, destroyed, (void *)bytes);
}

static cl_mem allocated(gs_call *call, cl_mem memory, size_t bytes, const cl_int *error) {
  call->record.end = gs_now();
  if (memory && !bytes && !is_view(memory)) bytes = gs_cl_memory_size(memory);
  if (bytes && bytes <= GS_MAX_VALUE) {
    gs_put(&call->record, &GS_MEMORY_BYTES, bytes);
    if (memory && watch(memory, bytes)) gs_memory_changed(GS_OPENCL, bytes);
  }
  gs_cl_end(call, memory ? OCL_SUCCESS : *error);
  return memory;
}

#define ALLOCATOR(result, name, parameters, arguments, bytes)    \
  cl_mem gs_##name parameters {                                  \
    GS_CL_CATCH(error);                                          \
    GS_CL_BEGIN(call, GS_ALLOC);                                 \
    return allocated(&call, gs_cl.name arguments, bytes, error); \
  }
GS_CL_ALLOCATORS(ALLOCATOR)

cl_int gs_clReleaseMemObject(cl_mem memory) {
  size_t bytes = memory ? gs_cl_memory_size(memory) : 0;
  GS_CL_BEGIN(call, GS_FREE);
  if (bytes) gs_put(&call.record, &GS_MEMORY_BYTES, bytes);
  return gs_cl_end(&call, gs_cl.clReleaseMemObject(memory));
}
