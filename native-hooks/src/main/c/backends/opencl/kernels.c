#include "backends/opencl/kernels.h"

#include <stdlib.h>

#include "tables/handle_map.h"

// Only a cache: a kernel that finds no room is asked for its name on every launch. Handles are
// reused, so each release and each creation clears an entry.
static gs_handle_map names;

// Set in every entry, so that having no name is remembered too.
static const uint64_t ASKED = UINT64_C(1) << 32;

__attribute__((cold, noinline)) static gs_name ask_name(cl_kernel kernel) {
  size_t size = 0;
  if (gs_cl.clGetKernelInfo(kernel, OCL_KERNEL_FUNCTION_NAME, 0, NULL, &size)) return 0;
  char *text = calloc(size + 1, 1);
  bool known = text && !gs_cl.clGetKernelInfo(kernel, OCL_KERNEL_FUNCTION_NAME, size, text, NULL);
  gs_name name = known ? gs_intern(text) : 0;
  free(text);
  gs_handle_put(&names, kernel, ASKED | name);
  return name;
}

gs_name gs_cl_kernel_name(cl_kernel kernel) {
  uint64_t entry = gs_handle_get(&names, kernel);
  return entry ? (gs_name)entry : ask_name(kernel);
}

gs_name gs_cl_known_kernel_name(cl_kernel kernel) { return (gs_name)gs_handle_get(&names, kernel); }

// It is named at once, since a launch that crashes gives no later chance.
static void note(const gs_call *call, cl_kernel kernel) {
  if (!kernel) return;
  gs_handle_remove(&names, kernel);
  ask_name(kernel);
  gs_object_made(GS_OPENCL, GS_KERNEL, call->record.name, kernel);
}

static cl_kernel created(gs_call *call, cl_kernel kernel, const cl_int *error) {
  note(call, kernel);
  gs_cl_end(call, kernel ? OCL_SUCCESS : *error);
  return kernel;
}

cl_kernel gs_clCreateKernel(cl_program program, const char *name, cl_int *error) {
  GS_CL_CATCH(error);
  GS_CL_BEGIN(call);
  cl_kernel kernel = gs_cl.clCreateKernel(program, name, error);
  if (!kernel && *error == OCL_INVALID_KERNEL_NAME) call.message = name;
  return created(&call, kernel, error);
}

cl_kernel gs_clCloneKernel(cl_kernel original, cl_int *error) {
  GS_CL_CATCH(error);
  GS_CL_BEGIN(call);
  return created(&call, gs_cl.clCloneKernel(original, error), error);
}

cl_int gs_clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel *kernels,
                                   cl_uint *count) {
  cl_uint own_count = 0;
  if (!count && kernels) count = &own_count;
  GS_CL_BEGIN(call);
  cl_int result = gs_cl.clCreateKernelsInProgram(program, capacity, kernels, count);
  for (cl_uint i = 0; !result && kernels && i < *count && i < capacity; i++) {
    note(&call, kernels[i]);
  }
  return gs_cl_end(&call, result);
}

cl_int gs_clReleaseKernel(cl_kernel kernel) {
  gs_handle_remove(&names, kernel);
  gs_release_object(kernel);
  return GS_CL_CHECKED(gs_cl.clReleaseKernel(kernel));
}
