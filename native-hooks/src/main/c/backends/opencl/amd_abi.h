// The interface that AMD's OpenCL has for tools, which it calls agents. It follows vdi_agent_amd.h
// in ROCm/clr, which no package ships. The end-to-end tests run it on the real runtime.
#ifndef GPUSPAN_OPENCL_AMD_ABI_H
#define GPUSPAN_OPENCL_AMD_ABI_H

#include "backends/opencl/abi.h"

enum { GS_AMD_AGENT_VERSION = 100, GS_AMD_ADD_CAPABILITIES = 0, GS_AMD_REPORTS_EVENTS = 1 << 2 };

typedef struct gs_amd_agent gs_amd_agent;

// The runtime copies as many bytes as it is told, and the rest of its table stays empty.
typedef struct {
  void *contexts_and_queues[4];
  void (*event_created)(const gs_amd_agent *agent, cl_event event, cl_uint command_type);
  void *event_freed;
  void (*status_changed)(const gs_amd_agent *agent, cl_event event, cl_int status, int64_t time);
} gs_amd_callbacks;

struct gs_amd_agent {
  cl_int (*get_version)(const gs_amd_agent *agent, cl_int *version);
  void *get_platform, *get_time;
  cl_int (*set_callbacks)(const gs_amd_agent *agent, const gs_amd_callbacks *callbacks,
                          size_t bytes);
  void *get_potential_capabilities, *get_capabilities;
  cl_int (*set_capabilities)(const gs_amd_agent *agent, const uint64_t *capabilities,
                             cl_uint action);
};

#endif
