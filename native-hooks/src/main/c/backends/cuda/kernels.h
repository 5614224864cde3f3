// What wrappers know of the handle that a launch takes: a CUfunction, or a library's CUkernel.
#ifndef GPUSPAN_CUDA_KERNELS_H
#define GPUSPAN_CUDA_KERNELS_H

#include <stdbool.h>

#include "record/record.h"

void gs_cuda_kernel_found(const void *kernel, const char *symbol, bool is_of_library);
void gs_cuda_function_found(const void *function, const void *of_kernel);

// A handle dies with its module, and may then be given to another kernel.
void gs_cuda_forget_kernels(void);

// Returns 0 if it is not known.
gs_name gs_cuda_known_kernel_name(const void *kernel);

// The rest asks the driver, so it is only for a handle that the application gives it too.

gs_name gs_cuda_kernel_name(void *kernel);

// Each is -1 if the driver does not tell it. Asking loads a kernel that is loaded lazily.
typedef struct {
  int registers, shared_bytes, local_bytes;
} gs_cuda_resources;

gs_cuda_resources gs_cuda_kernel_resources(void *kernel, int device);

#endif
