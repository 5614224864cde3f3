// Intel's unified shared memory. Device and shared allocations count as SVM does. Host allocations
// are pinned memory of the host's, so they count against no device and give a copy no direction.
#include "backends/opencl/devices.h"
#include "backends/opencl/svm.h"

static void *allocated(gs_call *call, void *address, size_t bytes, const cl_int *error) {
  if (bytes <= GS_MAX_VALUE) gs_put(&call->record, &GS_MEMORY_BYTES, bytes);
  gs_cl_end(call, address ? OCL_SUCCESS : *error);
  return address;
}

void *gs_clHostMemAllocINTEL(GS_CL_REAL(clHostMemAllocINTEL), cl_context context,
                             const cl_properties *properties, size_t bytes, cl_uint alignment,
                             cl_int *error) {
  GS_CL_CATCH(error);
  GS_CL_BEGIN(call);
  void *address = real(context, properties, bytes, alignment, error);
  if (address) {
    gs_put(&call.record, &GS_MEMORY_PINNED, true);
    uint16_t owner = gs_count_object(GS_OPENCL, GS_MEMORY, call.record.name, 0, bytes);
    gs_file_object(address, (gs_object){.bytes = bytes, .owner = owner});
  }
  return allocated(&call, address, bytes, error);
}

// A shared allocation need not name its device.
#define ALLOCATOR(result, name, parameters, arguments)                                            \
  GS_CL_EXTENSION(result, name, parameters) {                                                     \
    GS_CL_CATCH(error);                                                                           \
    GS_CL_BEGIN(call);                                                                            \
    void *address = real arguments;                                                               \
    if (address) {                                                                                \
      uint16_t number = device ? gs_cl_device_for(device)->number : gs_cl_device_number(context); \
      gs_cl_svm_allocated(&call, address, bytes, number);                                         \
    }                                                                                             \
    return allocated(&call, address, bytes, error);                                               \
  }
GS_CL_USM_ALLOCATORS(ALLOCATOR)

#define FREE(result, name, parameters, arguments)             \
  GS_CL_EXTENSION(result, name, parameters) {                 \
    GS_CL_BEGIN(call);                                        \
    gs_cl_svm_block taken = gs_cl_svm_take(address);          \
    cl_int status = real arguments;                           \
    size_t bytes = gs_cl_svm_freed(address, taken, !status);  \
    if (bytes) gs_put(&call.record, &GS_MEMORY_BYTES, bytes); \
    return gs_cl_end(&call, status);                          \
  }
GS_CL_USM_FREES(FREE)
