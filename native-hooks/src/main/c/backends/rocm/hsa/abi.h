// The parts of ROCr's ABI that are used. rocr_abi.cpp holds them to the real headers of each tested
// release. Handles are structures of one 64-bit word there, and are passed in the same way.
#ifndef GPUSPAN_ROCM_HSA_ABI_H
#define GPUSPAN_ROCM_HSA_ABI_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t gs_hsa_handle;
typedef uint64_t gs_hsa_signal;

typedef struct {
  uint32_t major_id;
  uint32_t minor_id;  // the size of the table in bytes
  uint32_t step_id, reserved;
} gs_hsa_version;

// A table of functions: a version, and then the slots.
typedef struct {
  gs_hsa_version version;
  void *slots[128];  // of which only minor_id says how many exist
} gs_hsa_table;

typedef struct {
  gs_hsa_version version;
  gs_hsa_table *core_, *amd_ext_;
} gs_hsa_tables;

typedef struct {
  uint32_t type, features;
  void *base_address;
  gs_hsa_signal doorbell_signal;
  uint32_t size, reserved1;
  uint64_t id;
} gs_hsa_queue;

// A kernel dispatch. Every other packet has its header and completion signal in the same places.
typedef struct {
  uint16_t header, setup;
  uint16_t workgroup_size[3], reserved0;
  uint32_t grid_size[3];
  uint32_t private_segment_size, group_segment_size;
  uint64_t kernel_object, kernarg_address, reserved2;
  gs_hsa_signal completion_signal;
} gs_hsa_packet;

// The next two are newer than any release whose headers are tested, and follow AMD's source.

// hsa_amd_ext_kernel_dispatch_packet_t is a vendor's packet. The low byte of `setup` is its format,
// the high byte its dimensions, and it has this in place of grid_size.
enum { GS_HSA_EXTENDED_DISPATCH = 3 };
typedef struct {
  uint32_t count_x;
  uint16_t count_y, count_z;
  uint8_t size[3], hint;  // in workgroups
} gs_hsa_clusters;
static_assert(sizeof(gs_hsa_clusters) == 12, "it takes the place of three words");

// hsa_amd_queue_create_desc_t.
enum { GS_HSA_QUEUE_REQUEST_VERSION = 1, GS_HSA_COMPUTE_ENGINE = 0 };
typedef struct {
  uint16_t version, flags;
  uint8_t engine, unused0[27];
  gs_hsa_queue *queue;  // the result
  const uint32_t *cu_mask;
  uint32_t type;
  uint8_t unused1[44];
} gs_hsa_queue_request;
static_assert(sizeof(gs_hsa_queue_request) == 96, "requests come in an array");

// The start of hsa_amd_pointer_info_t. ROCr fills in as much as `size` says.
typedef struct {
  uint32_t size, type;
  uint64_t unused[4];
  gs_hsa_handle owner;
} gs_hsa_pointer_info;

// From ROCm 6.2.
enum { GS_HSA_QUEUE_INFO_DOORBELL_ID = 1 };

typedef struct {
  uint64_t start, end;
} gs_hsa_times;

// LLVM's AMDGPU kernel descriptor, which is what a packet's kernel_object points at.
typedef struct {
  uint8_t unused[48];
  uint32_t compute_pgm_rsrc1, compute_pgm_rsrc2;
  uint16_t kernel_code_properties;
} gs_hsa_kernel_descriptor;

typedef int gs_hsa_visitor(gs_hsa_handle item, void *data);
typedef int gs_hsa_symbol_visitor(gs_hsa_handle executable, gs_hsa_handle symbol, void *data);

// (the name after HSA_, its value)
#define GS_HSA_CONSTANTS(X)                    \
  X(SYSTEM_INFO_TIMESTAMP, 2)                  \
  X(SYSTEM_INFO_TIMESTAMP_FREQUENCY, 3)        \
  X(EXTENSION_AMD_LOADER, 0x201)               \
  X(AGENT_INFO_NAME, 0)                        \
  X(AGENT_INFO_DEVICE, 17)                     \
  X(AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, 0xa002) \
  X(AMD_AGENT_INFO_PRODUCT_NAME, 0xa009)       \
  X(AMD_AGENT_INFO_BDFID, 0xa006)              \
  X(AMD_AGENT_INFO_DOMAIN, 0xa00f)             \
  X(AMD_AGENT_INFO_UUID, 0xa011)               \
  X(DEVICE_TYPE_CPU, 0)                        \
  X(DEVICE_TYPE_GPU, 1)                        \
  X(QUEUE_TYPE_COOPERATIVE, 2)                 \
  X(PACKET_TYPE_VENDOR_SPECIFIC, 0)            \
  X(PACKET_TYPE_INVALID, 1)                    \
  X(PACKET_TYPE_KERNEL_DISPATCH, 2)            \
  X(SYMBOL_KIND_KERNEL, 1)                     \
  X(EXECUTABLE_SYMBOL_INFO_TYPE, 0)            \
  X(EXECUTABLE_SYMBOL_INFO_NAME_LENGTH, 1)     \
  X(EXECUTABLE_SYMBOL_INFO_NAME, 2)            \
  X(EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, 22)  \
  X(AMD_SIGNAL_AMD_GPU_ONLY, 1)

#define GS_HSA_CONSTANT(name, value) GS_HSA_##name = value,
enum { GS_HSA_CONSTANTS(GS_HSA_CONSTANT) };

// (the name after HSA_STATUS_, its value)
#define GS_HSA_STATUSES(X)                    \
  X(CU_MASK_REDUCED, 44)                      \
  X(ERROR, 0x1000)                            \
  X(ERROR_INVALID_ARGUMENT, 0x1001)           \
  X(ERROR_INVALID_QUEUE_CREATION, 0x1002)     \
  X(ERROR_INVALID_ALLOCATION, 0x1003)         \
  X(ERROR_INVALID_AGENT, 0x1004)              \
  X(ERROR_INVALID_REGION, 0x1005)             \
  X(ERROR_INVALID_SIGNAL, 0x1006)             \
  X(ERROR_INVALID_QUEUE, 0x1007)              \
  X(ERROR_OUT_OF_RESOURCES, 0x1008)           \
  X(ERROR_RESOURCE_FREE, 0x100a)              \
  X(ERROR_NOT_INITIALIZED, 0x100b)            \
  X(ERROR_INCOMPATIBLE_ARGUMENTS, 0x100d)     \
  X(ERROR_INVALID_ISA, 0x100f)                \
  X(ERROR_INVALID_CODE_OBJECT, 0x1010)        \
  X(ERROR_INVALID_EXECUTABLE, 0x1011)         \
  X(ERROR_FROZEN_EXECUTABLE, 0x1012)          \
  X(ERROR_VARIABLE_UNDEFINED, 0x1015)         \
  X(ERROR_INVALID_ISA_NAME, 0x1017)           \
  X(ERROR_INVALID_CODE_OBJECT_READER, 0x1021) \
  X(ERROR_FATAL, 0x1026)                      \
  X(ERROR_INVALID_MEMORY_POOL, 40)
enum { GS_HSA_STATUSES(GS_HSA_CONSTANT) };

enum { GS_HSA_CORE, GS_HSA_AMD };

// Where a slot of functions.def is in a given table, or -1 if that lacks it. ROCm 5.6 put two slots
// into the middle of AMD's table, which then had 55, without changing its version.
#define GS_HSA_SLOT(table, slot, version)                                                         \
  ((table) == GS_HSA_CORE || (slot) < 16 || (version).major_id > 1 || GS_HSA_SLOTS(version) >= 55 \
       ? (slot)                                                                                   \
   : (slot) < 18 ? -1                                                                             \
                 : (slot)-2)
#define GS_HSA_SLOTS(version) ((int)((version).minor_id / sizeof(void *)) - 2)

#endif
