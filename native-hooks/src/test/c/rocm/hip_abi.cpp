// Compiles only if the HIP back end's declarations agree with the real header.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "backends/rocm/hip/abi.h"
#include "same.h"

// Without __cplusplus the header has no overloads, so each name is one function.
#define __HIP_PLATFORM_AMD__
#pragma push_macro("__cplusplus")
#undef __cplusplus
#include <hip/hip_runtime_api.h>
#pragma pop_macro("__cplusplus")

#if HIP_VERSION_MAJOR == 5
#define ONLY_ROCM_5_2
#endif
#define HIP_CHATTY(name, parameters, ...) SAME_FUNCTION(int, parameters, name)
#define HIP_FREE HIP_CHATTY
#define HIP_QUERY HIP_CHATTY
#define HIP_CALL(name, parameters, ...) HIP_CHATTY(name, parameters)
#define HIP_CXX_TOO(...)  // its symbol spells out its parameters
#include "backends/rocm/hip/functions.def"

SAME_FUNCTION(int, (char *, int, int), hipDeviceGetPCIBusId)
SAME_FUNCTION(int, (char *, int), hipDeviceGetUuid)
SAME_FUNCTION(int, (int *), hipRuntimeGetVersion)
static_assert(sizeof(hipUUID) == 16);

SAME(gs_hip_dim3, dim3, z)
SAME(gs_extent, hipExtent, width)
SAME(gs_extent, hipExtent, height)
SAME(gs_extent, hipExtent, depth)
SAME(gs_hip_pitched, hipPitchedPtr, ptr)
SAME(gs_hip_pitched, hipPitchedPtr, pitch)
SAME(gs_channels, hipChannelFormatDesc, x)
SAME(gs_channels, hipChannelFormatDesc, y)
SAME(gs_channels, hipChannelFormatDesc, z)
SAME(gs_channels, hipChannelFormatDesc, w)
#define SAME_IN_BOTH_ARRAYS(member)            \
  SAME(gs_array, HIP_ARRAY_DESCRIPTOR, member) \
  SAME(gs_3d_array, HIP_ARRAY3D_DESCRIPTOR, member)
SAME_IN_BOTH_ARRAYS(Width)
SAME_IN_BOTH_ARRAYS(Height)
SAME_IN_BOTH_ARRAYS(Format)
SAME_IN_BOTH_ARRAYS(NumChannels)
SAME(gs_3d_array, HIP_ARRAY3D_DESCRIPTOR, Depth)
SAME(gs_3d_array, HIP_ARRAY3D_DESCRIPTOR, Flags)
SAME(gs_hip_location, hipMemLocation, type)
SAME(gs_hip_location, hipMemLocation, id)
static_assert(GS_HIP_LOCATION_OFFSET(HIP_VERSION) == offsetof(hipMemAllocationProp, location));
#define SAME_FORMAT(name, value, bytes) static_assert(value == HIP_AD_FORMAT_##name);
GS_ARRAY_FORMATS(SAME_FORMAT)
static_assert(GS_ARRAY_LAYERED == hipArrayLayered && GS_ARRAY_CUBEMAP == hipArrayCubemap);
static_assert(+GS_HIP_LOCATION_DEVICE == hipMemLocationTypeDevice);
static_assert(+GS_HIP_TO_DEVICE == hipMemcpyHostToDevice);
static_assert(+GS_HIP_TO_HOST == hipMemcpyDeviceToHost);
static_assert(+GS_HIP_ON_DEVICE == hipMemcpyDeviceToDevice);
static_assert(+GS_HIP_ERROR_NOT_READY == hipErrorNotReady);
static_assert(+GS_HIP_ERROR_PEER_ACCESS_ALREADY_ENABLED == hipErrorPeerAccessAlreadyEnabled);
