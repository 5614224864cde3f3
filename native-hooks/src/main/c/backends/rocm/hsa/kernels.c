#include "backends/rocm/hsa/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "backends/demangle.h"
#include "backends/rocm/hsa/calls.h"
#include "tables/handle_map.h"

// Both by kernel_object. Libraries such as rocBLAS load many thousands of kernels and run a few,
// so a kernel is described only when it is first dispatched.
static gs_handle_map symbols, descriptions;

typedef union {
  gs_hsa_kernel kernel;
  uint64_t word;
} description;
_Static_assert(sizeof(description) == sizeof(uint64_t), "a description is a map's value");

static uint64_t kernel_object_of(gs_hsa_handle symbol) {
  int kind = -1;
  uint64_t object = 0;
  gs_rocr.hsa_executable_symbol_get_info(symbol, GS_HSA_EXECUTABLE_SYMBOL_INFO_TYPE, &kind);
  if (kind != GS_HSA_SYMBOL_KIND_KERNEL) return 0;
  gs_rocr.hsa_executable_symbol_get_info(symbol, GS_HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
                                         &object);
  return object;
}

static int add_symbol(gs_hsa_handle executable, gs_hsa_handle symbol, void *unused) {
  (void)executable, (void)unused;
  gs_handle_put(&symbols, (const void *)kernel_object_of(symbol), symbol);
  return 0;
}

static int remove_symbol(gs_hsa_handle executable, gs_hsa_handle symbol, void *unused) {
  (void)executable, (void)unused;
  uint64_t object = kernel_object_of(symbol);
  gs_handle_remove(&symbols, (const void *)object);
  gs_handle_remove(&descriptions, (const void *)object);
  return 0;
}

int gs_traced_hsa_executable_freeze(gs_hsa_handle executable, const char *options) {
  gs_call call;
  GS_HSA_BEGIN(&call, hsa_executable_freeze);
  int status = gs_hsa_end(&call, gs_rocr.hsa_executable_freeze(executable, options));
  if (!status && gs_tracing(GS_DEVICE)) {
    gs_rocr.hsa_executable_iterate_symbols(executable, add_symbol, NULL);
  }
  return status;
}

int gs_traced_hsa_executable_destroy(gs_hsa_handle executable) {
  if (executable) gs_rocr.hsa_executable_iterate_symbols(executable, remove_symbol, NULL);
  gs_call call;
  GS_HSA_BEGIN(&call, hsa_executable_destroy);
  return gs_hsa_end(&call, gs_rocr.hsa_executable_destroy(executable));
}

static gs_name name_of(gs_hsa_handle symbol) {
  uint32_t length = 0;
  gs_rocr.hsa_executable_symbol_get_info(symbol, GS_HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH,
                                         &length);
  char *text = length ? calloc((size_t)length + 1, 1) : NULL;
  if (!text) return 0;
  gs_rocr.hsa_executable_symbol_get_info(symbol, GS_HSA_EXECUTABLE_SYMBOL_INFO_NAME, text);
  // The symbol is that of the kernel's descriptor.
  if (length > 3 && strcmp(text + length - 3, ".kd") == 0) text[length - 3] = '\0';
  gs_name name = gs_demangled(text);
  free(text);
  return name;
}

// The descriptor is in device memory, but the loader keeps a copy that the host can read.
static const gs_hsa_kernel_descriptor *descriptor_of(uint64_t kernel_object) {
  struct {
    int (*query_host_address)(const void *device_address, const void **host_address);
  } loader = {0};
  const void *host = NULL;
  gs_rocr.hsa_system_get_major_extension_table(GS_HSA_EXTENSION_AMD_LOADER, 1, sizeof loader,
                                               &loader);
  if (!loader.query_host_address) return NULL;
  return loader.query_host_address((const void *)(uintptr_t)kernel_object, &host) ? NULL : host;
}

// By the table of compute_pgm_rsrc1 in LLVM's "User Guide for AMDGPU Backend".
void gs_hsa_count_registers(gs_hsa_kernel *kernel, const gs_hsa_kernel_descriptor *descriptor,
                            const char *isa) {
  if (!isa || strncmp(isa, "gfx", 3) != 0) return;
  unsigned long model = strtoul(isa + 3, NULL, 16);
  unsigned vgpr_blocks = descriptor->compute_pgm_rsrc1 & 0x3f;
  unsigned sgpr_blocks = descriptor->compute_pgm_rsrc1 >> 6 & 0xf;
  bool wave32 = descriptor->kernel_code_properties >> 10 & 1;
  if (model >= 0x900 && model <= 0x950) {
    bool unified_with_accumulators = model == 0x90a || model >= 0x940;
    kernel->vgprs = (uint16_t)((vgpr_blocks + 1) * (unified_with_accumulators ? 8 : 4));
    kernel->sgprs = (uint16_t)((sgpr_blocks / 2 + 1) * 16);
  } else if (model >= 0x1000 && model < 0x1250) {
    // Here every wave has the same number of SGPRs, and the descriptor gives none.
    kernel->vgprs = (uint16_t)((vgpr_blocks + 1) * (wave32 ? 8 : 4));
  }
}

gs_hsa_kernel gs_hsa_kernel_at(uint64_t kernel_object, const gs_hsa_agent *gpu) {
  description found = {.word = gs_handle_get(&descriptions, (const void *)kernel_object)};
  gs_hsa_handle symbol = found.word ? 0 : gs_handle_get(&symbols, (const void *)kernel_object);
  if (symbol) {
    found.kernel.name = name_of(symbol);
    const gs_hsa_kernel_descriptor *descriptor = descriptor_of(kernel_object);
    if (descriptor) gs_hsa_count_registers(&found.kernel, descriptor, gs_name_text(gpu->isa));
    gs_handle_put(&descriptions, (const void *)kernel_object, found.word);
  }
  return found.kernel;
}

void gs_hsa_forget_kernels(void) {
  gs_handle_clear(&symbols);
  gs_handle_clear(&descriptions);
}
