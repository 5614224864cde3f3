// AMD's OpenCL gives each queue a thread, which makes the HSA calls of the queue's commands. This
// finds the origin that such a thread is working for (calls/adoption.h):
//
//   from its start, while the call that makes the queue lasts   that call
//   from when it takes a command until that has finished        the command
//   while the call that releases the queue lasts                that call
//   just after a command has finished, unless it waits          the command, whose buffers it frees
//
// The runtime tells a tool of each command twice: within the call that enqueues it, and on the
// queue's thread when that takes it. It loads the tools that CL_AGENT names, so its import of
// getenv is redirected.
#ifndef GPUSPAN_OPENCL_AMD_H
#define GPUSPAN_OPENCL_AMD_H

#include "backends/opencl/amd_abi.h"
#include "backends/opencl/queues.h"
#include "interpose/library.h"

// The back end's `library_loaded`.
void gs_cl_watch_amd(const gs_library *library);

// Ends the runtime's start.
__attribute__((visibility("default"))) cl_int vdiAgent_OnLoad(const gs_amd_agent *agent);

// Whether that has happened. The runtime then times every command, whatever its queue asks for.
bool gs_cl_amd_reports(void);

// Says that the call in progress is about to release the queue for good.
void gs_cl_amd_releasing(gs_cl_queue *queue);

#endif
