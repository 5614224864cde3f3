#include "backends/cuda/kernels.h"

#include "backends/cuda/libraries.h"
#include "backends/demangle.h"
#include "tables/handle_map.h"

// A value is the name, with this bit, beneath the era in which it was learnt.
#define OF_LIBRARY (UINT64_C(1) << 32)
enum { ERA_SHIFT = 33 };

static gs_handle_map kernels;
static _Atomic uint64_t era = 1;

static uint64_t entry_of(const void *kernel) {
  uint64_t entry = gs_handle_get(&kernels, kernel);
  return entry >> ERA_SHIFT == era ? entry : 0;
}

void gs_cuda_kernel_found(const void *kernel, const char *symbol, bool is_of_library) {
  uint64_t entry = era << ERA_SHIFT | (is_of_library ? OF_LIBRARY : 0) | gs_demangled(symbol);
  gs_handle_cache(&kernels, kernel, entry, NULL);
}

void gs_cuda_function_found(const void *function, const void *of_kernel) {
  gs_handle_cache(&kernels, function, entry_of(of_kernel) & ~OF_LIBRARY, NULL);
}

// Drivers before CUDA 12.3 cannot be asked again. There a handle keeps its name until a lookup
// gives it another.
void gs_cuda_forget_kernels(void) {
  if (gs_nvidia.cuFuncGetName) era++;
}

gs_name gs_cuda_known_kernel_name(const void *kernel) { return (gs_name)entry_of(kernel); }

gs_name gs_cuda_kernel_name(void *kernel) {
  if (!entry_of(kernel)) {
    const char *symbol = NULL;
    bool is_function = gs_nvidia.cuFuncGetName && !gs_nvidia.cuFuncGetName(&symbol, kernel);
    bool is_of_library =
        !is_function && gs_nvidia.cuKernelGetName && !gs_nvidia.cuKernelGetName(&symbol, kernel);
    gs_cuda_kernel_found(kernel, is_function || is_of_library ? symbol : NULL, is_of_library);
  }
  return gs_cuda_known_kernel_name(kernel);
}

static int attribute(void *kernel, int device, uint32_t which) {
  uint64_t entry = entry_of(kernel);
  int value;
  if (!(gs_name)entry) return -1;  // its kind is not known either
  uint32_t result = entry & OF_LIBRARY
                        ? gs_nvidia.cuKernelGetAttribute(&value, which, kernel, device)
                        : gs_nvidia.cuFuncGetAttribute(&value, which, kernel);
  return result ? -1 : value;
}

gs_cuda_resources gs_cuda_kernel_resources(void *kernel, int device) {
  return (gs_cuda_resources){attribute(kernel, device, GS_CU_FUNC_ATTRIBUTE_NUM_REGS),
                             attribute(kernel, device, GS_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                             attribute(kernel, device, GS_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)};
}
