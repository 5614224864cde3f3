// Tells a profiler that is attached from a library that only could profile.
//
// ROCr starts every loaded library that exports HSA_AMD_TOOL_PRIORITY, after this one. That is too
// late to see what they replace, so they are taken for profilers, with one exception: roctracer's
// own library, which PyTorch links. It wraps this library's functions and passes every call on,
// and leaves queues alone, so both work even once a client has started it. It gives a copy that it
// times a signal of its own, which is borrowed like the application's.
//
// Whether rocprofiler-sdk has a tool is not guessed from symbols. If it has, it keeps ROCr from
// starting any other.
#ifndef GPUSPAN_ROCM_HSA_PROFILERS_H
#define GPUSPAN_ROCM_HSA_PROFILERS_H

#include "interpose/library.h"

void gs_hsa_look_for_profiler(const gs_library *library);

// The path of a profiler that ROCr is going to start, or NULL.
const char *gs_hsa_waiting_profiler(void);

// Takes the environment's HSA_TOOLS_ROCPROFILER_V1_TOOLS, and returns what ROCr is to read.
char *gs_hsa_allow_tools(char *setting);

// For when ROCr has started no tools: the path of rocprofiler-sdk if that is why, or NULL.
const char *gs_hsa_exclusive_profiler(void);

#endif
