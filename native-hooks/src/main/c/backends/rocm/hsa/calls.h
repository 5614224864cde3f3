// ROCr's own functions, their replacements, and what the replacements have in common.
#ifndef GPUSPAN_ROCM_HSA_CALLS_H
#define GPUSPAN_ROCM_HSA_CALLS_H

#include "backends/functions.h"
#include "backends/rocm/hsa/abi.h"

#define HSA_USED(table, slot, result, name, parameters) result(*name) parameters;
#define HSA_REPLACED HSA_USED
#define HSA_TRACED(table, slot, name, parameters, ...) int(*name) parameters;
typedef struct {
#include "backends/rocm/hsa/functions.def"
} gs_hsa_functions;

// Calling these leaves no span.
extern gs_hsa_functions gs_rocr;

#define HSA_USED(...)
#define HSA_REPLACED(table, slot, result, name, parameters) result gs_traced_##name parameters;
#define HSA_TRACED(table, slot, name, parameters, ...) int gs_traced_##name parameters;
#include "backends/rocm/hsa/functions.def"

#define GS_HSA_BEGIN(call, name) gs_begin_function(call, GS_API, GS_FUNCTION(GS_HSA, #name))

// Ends the call, as an error if `status` is one, and returns `status`.
int gs_hsa_end(gs_call *call, int status);

// Whether this thread works for OpenCL now. That back end times its commands and counts its
// memory, so this one only adds what it knows of them. Ask before beginning a call.
bool gs_hsa_serves_opencl(void);

#endif
