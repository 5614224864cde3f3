// NVIDIA's driver library, and a CUPTI that fits it.
#ifndef GPUSPAN_CUDA_LIBRARIES_H
#define GPUSPAN_CUDA_LIBRARIES_H

#include <stdatomic.h>

#include "backends/cuda/abi.h"
#include "interpose/library.h"

// Ends each notice that says why CUPTI is not used.
#define GS_WITHOUT_CUPTI "; CUDA is traced without it"

#define GS_CUDA_POINTER(name, parameters) uint32_t(*name) parameters;
typedef struct {
  GS_CUDA_DRIVER_FUNCTIONS(GS_CUDA_POINTER)
  GS_CUDA_TIMING_FUNCTIONS(GS_CUDA_POINTER)
  GS_CUPTI_FUNCTIONS(GS_CUDA_POINTER)
  GS_CUPTI_SHARED_FUNCTIONS(GS_CUDA_POINTER)                     // may be NULL
  uint32_t (*cuptiGetDeviceId)(void *context, uint32_t *index);  // may be NULL
} gs_nvidia_functions;

// The driver's are filled in when it is found, and CUPTI's by gs_cuda_load.
extern gs_nvidia_functions gs_nvidia;
extern uint32_t gs_cupti_version;

// After a fatal error CUPTI has shut itself down, and a call to it would start it again.
extern atomic_bool gs_cupti_has_failed;

// Set while CUPTI is known not to start.
extern atomic_bool gs_cupti_is_unusable;

// Whether CUDA's calls are left to CUPTI, as they are until it has turned out not to work.
bool gs_cuda_uses_cupti(void);

// Notes whether this is the driver, the runtime or a CUPTI. Safe under the dynamic loader's lock.
void gs_cuda_note_library(const gs_library *library);

bool gs_cuda_driver_seen(void);

// Returns the CUDA version that the driver serves, such as 12060, or 0.
int gs_cuda_driver_version(void);

// Whether to call gs_cuda_load now. That is so once when the driver has been seen, and, if no CUPTI
// was found then, once more when the application has loaded one.
bool gs_cuda_takes_try_at_cupti(void);

// Loads CUPTI, or says in one line why not.
bool gs_cuda_load(void);

// The name of a result of CUPTI's own functions.
const char *gs_cupti_result_name(uint32_t result);

#endif
