// A stand-in for the old or vendor-bundled libOpenCL that knows nothing of layers: it loads PoCL
// and jumps through its dispatch table. It has only the functions that the tests' programs need.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdio.h>

static cl_icd_dispatch *vendor;

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
  void *(*find)(const char *) =
      dlsym(dlopen("libpocl.so.2", RTLD_NOW), "clGetExtensionFunctionAddress");
  clIcdGetPlatformIDsKHR_fn get_platforms = find("clIcdGetPlatformIDsKHR");
  if (!vendor) {
    cl_platform_id platform;
    get_platforms(1, &platform, NULL);
    vendor = *(cl_icd_dispatch **)platform;
    fputs("plain loader\n", stderr);
  }
  return get_platforms(capacity, platforms, count);
}

// Every argument of these functions is one word, and none has more than nine.
typedef long word;
typedef word function(word, word, word, word, word, word, word, word, word);
#define FORWARD(name)                                                                           \
  function forward_##name __asm__(#name);                                                       \
  word forward_##name(word a, word b, word c, word d, word e, word f, word g, word h, word i) { \
    return ((function *)(void *)vendor->name)(a, b, c, d, e, f, g, h, i);                       \
  }

FORWARD(clGetPlatformInfo)
FORWARD(clGetDeviceIDs)
FORWARD(clGetDeviceInfo)
FORWARD(clCreateContext)
FORWARD(clReleaseContext)
FORWARD(clCreateCommandQueue)
FORWARD(clGetCommandQueueInfo)
FORWARD(clReleaseCommandQueue)
FORWARD(clCreateBuffer)
FORWARD(clGetMemObjectInfo)
FORWARD(clGetImageInfo)
FORWARD(clReleaseMemObject)
FORWARD(clCreateProgramWithSource)
FORWARD(clBuildProgram)
FORWARD(clGetProgramInfo)
FORWARD(clGetProgramBuildInfo)
FORWARD(clReleaseProgram)
FORWARD(clCreateKernel)
FORWARD(clGetKernelInfo)
FORWARD(clSetKernelArg)
FORWARD(clReleaseKernel)
FORWARD(clEnqueueNDRangeKernel)
FORWARD(clGetEventInfo)
FORWARD(clGetEventProfilingInfo)
FORWARD(clRetainEvent)
FORWARD(clReleaseEvent)
FORWARD(clFinish)
