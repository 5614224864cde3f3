// Holds opencl/abi.h and opencl/functions.h to Khronos's headers. Compiling is the test: a typedef
// that both declare must agree, and the rest is asserted.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_egl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

#include "backends/opencl/runtime.h"

#define SAME_VALUE(name, value) _Static_assert(OCL_##name == CL_##name, "CL_" #name);
GS_CL_CONSTANTS(SAME_VALUE)
GS_CL_ERRORS(SAME_VALUE)

#define SAME_TYPE(result, name, ...) \
  _Static_assert(__builtin_types_compatible_p(__typeof__(&name), __typeof__(gs_cl.name)), #name);
GS_CL_FUNCTIONS(SAME_TYPE)

int main(void) { return 0; }
