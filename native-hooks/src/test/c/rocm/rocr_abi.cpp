// Compiles only if what the back ends declare agrees with one release's real headers. It is C++
// because ROCr's tables are declared in that.
#define AMD_INTERNAL_BUILD  // hsa_api_trace.h otherwise looks for its neighbours in inc/
#include <hsa_api_trace.h>
#include <hsa_ven_amd_loader.h>

#include "backends/rocm/hip/virtual.h"
#include "backends/rocm/hsa/abi.h"
#include "same.h"

// HSA

using CORE_TABLE = CoreApiTable;
using AMD_TABLE = AmdExtTable;
constexpr gs_hsa_version CORE_VERSION = {HSA_CORE_API_TABLE_MAJOR_VERSION, sizeof(CoreApiTable)};
constexpr gs_hsa_version AMD_VERSION = {HSA_AMD_EXT_API_TABLE_MAJOR_VERSION, sizeof(AmdExtTable)};

#define HSA_SINCE(major, minor) (ROCM_MAJOR * 100 + ROCM_MINOR >= major * 100 + minor)
#define HSA_USED(table, slot, result, name, parameters)                                      \
  SAME_FUNCTION(result, parameters, name)                                                    \
  static_assert(offsetof(table##_TABLE, name##_fn) ==                                        \
                    offsetof(gs_hsa_table, slots) +                                          \
                        sizeof(void *) * GS_HSA_SLOT(GS_HSA_##table, slot, table##_VERSION), \
                #name);
#define HSA_REPLACED HSA_USED
#define HSA_TRACED(table, slot, name, parameters, ...) \
  HSA_USED(table, slot, int, name, parameters)
#include "backends/rocm/hsa/functions.def"

#define CONSTANT(name, value) static_assert(HSA_##name == value, #name);
#define STATUS(name, value) static_assert(HSA_STATUS_##name == value, #name);
GS_HSA_CONSTANTS(CONSTANT)
GS_HSA_STATUSES(STATUS)
static_assert(hsaHostToDevice == 1 && hsaDeviceToHost == 2 && hsaDeviceToDevice == 3);
static_assert(offsetof(hsa_ven_amd_loader_1_00_pfn_t, hsa_ven_amd_loader_query_host_address) == 0);
#if HSA_SINCE(6, 2)
static_assert(+GS_HSA_QUEUE_INFO_DOORBELL_ID == HSA_AMD_QUEUE_INFO_DOORBELL_ID);
#endif

#if HSA_SINCE(6, 1)
static_assert(passes_alike<decltype(gs_hip_create_handle), decltype(hsa_amd_vmem_handle_create)>);
static_assert(passes_alike<decltype(gs_hip_release_handle), decltype(hsa_amd_vmem_handle_release)>);
#endif

SAME(gs_hsa_version, ApiTableVersion, major_id)
SAME(gs_hsa_version, ApiTableVersion, minor_id)
SAME(gs_hsa_tables, HsaApiTable, core_)
SAME(gs_hsa_tables, HsaApiTable, amd_ext_)
SAME(gs_hsa_queue, hsa_queue_t, base_address)
SAME(gs_hsa_queue, hsa_queue_t, doorbell_signal)
SAME(gs_hsa_queue, hsa_queue_t, size)
SAME(gs_hsa_queue, hsa_queue_t, id)
SAME(gs_hsa_times, hsa_amd_profiling_dispatch_time_t, end)
SAME(gs_hsa_times, hsa_amd_profiling_async_copy_time_t, end)
SAME(gs_hsa_pointer_info, hsa_amd_pointer_info_t, size)
SAME_MEMBER(gs_hsa_pointer_info, owner, hsa_amd_pointer_info_t, agentOwner)
static_assert(sizeof(gs_hsa_packet) == sizeof(hsa_kernel_dispatch_packet_t));
SAME(gs_hsa_packet, hsa_kernel_dispatch_packet_t, setup)
SAME_MEMBER(gs_hsa_packet, workgroup_size, hsa_kernel_dispatch_packet_t, workgroup_size_x)
SAME_MEMBER(gs_hsa_packet, grid_size, hsa_kernel_dispatch_packet_t, grid_size_x)
SAME(gs_hsa_packet, hsa_kernel_dispatch_packet_t, private_segment_size)
SAME(gs_hsa_packet, hsa_kernel_dispatch_packet_t, group_segment_size)
SAME(gs_hsa_packet, hsa_kernel_dispatch_packet_t, kernel_object)
SAME(gs_hsa_packet, hsa_kernel_dispatch_packet_t, completion_signal)
SAME(gs_hsa_packet, hsa_barrier_and_packet_t, completion_signal)
SAME(gs_hsa_packet, hsa_amd_barrier_value_packet_t, completion_signal)

// libhsakmt, which Debian no longer ships apart from ROCr

#if !HSA_SINCE(7, 0) && __has_include(<hsakmt.h>)
#include <hsakmt.h>

#include "backends/driver/hsakmt_abi.h"

#define HSAKMT(name, traits, bytes, parameters, ...) SAME_FUNCTION(int, parameters, name)
#include "backends/driver/hsakmt.def"

#define HSAKMT_STATUS(name, value) static_assert(HSAKMT_STATUS_##name == value, #name);
GS_HSAKMT_STATUSES(HSAKMT_STATUS)
#endif
