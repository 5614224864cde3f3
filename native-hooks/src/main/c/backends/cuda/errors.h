// The symbolic names of CUDA's result codes.
#ifndef GPUSPAN_CUDA_ERRORS_H
#define GPUSPAN_CUDA_ERRORS_H

#include "record/names.h"

// Asks the driver for its names now, since a CUPTI callback must not call into CUDA.
void gs_cuda_learn_errors(void);

// The error that a result stands for in this callback domain, or 0 if it is none.
gs_name gs_cuda_error(uint32_t domain, uint32_t result);

#endif
