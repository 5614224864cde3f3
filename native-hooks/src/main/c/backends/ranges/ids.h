// Each library counts its started ranges by itself. This keeps their ids apart for calls/ranges.h.
#ifndef GPUSPAN_BACKENDS_RANGES_IDS_H
#define GPUSPAN_BACKENDS_RANGES_IDS_H

#include <stdint.h>

typedef enum { GS_FROM_NVTX = 2, GS_FROM_ROCTRACER, GS_FROM_ROCPROFILER_SDK } gs_range_source;

static inline uint64_t gs_range_id(gs_range_source source, uint64_t id) { return id << 3 | source; }

#endif
