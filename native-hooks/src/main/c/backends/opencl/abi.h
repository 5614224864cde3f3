// The types and numbers of OpenCL that the hooks need, so that building takes no OpenCL headers.
// opencl_abi_test.c holds them to Khronos's. A constant CL_X is OCL_X here.
#ifndef GPUSPAN_OPENCL_ABI_H
#define GPUSPAN_OPENCL_ABI_H

#include <stddef.h>
#include <stdint.h>

typedef int32_t cl_int;
typedef uint32_t cl_uint;
typedef uint64_t cl_ulong;
typedef cl_uint cl_bool;
typedef cl_ulong cl_bitfield;
typedef cl_ulong cl_properties;

typedef struct _cl_platform_id *cl_platform_id;
typedef struct _cl_device_id *cl_device_id;
typedef struct _cl_context *cl_context;
typedef struct _cl_command_queue *cl_command_queue;
typedef struct _cl_mem *cl_mem;
typedef struct _cl_program *cl_program;
typedef struct _cl_kernel *cl_kernel;
typedef struct _cl_event *cl_event;
typedef struct _cl_sampler *cl_sampler;
typedef struct _cl_command_buffer_khr *cl_command_buffer_khr;
typedef struct _cl_mutable_command_khr *cl_mutable_command_khr;
typedef struct _cl_image_format cl_image_format;
typedef struct _cl_image_desc cl_image_desc;

typedef struct {
  cl_uint version;
  char name[64];
} gs_cl_name_version;

typedef struct {
  cl_uint pci_domain, pci_bus, pci_device, pci_function;
} gs_cl_pci_bus_info;

// Khronos's headers have only the number of this query. The rest is as in AMD's cl_ext.h.
typedef struct {
  cl_uint type;
  uint8_t unused[17], bus, device, function;
} gs_cl_amd_topology;
_Static_assert(sizeof(gs_cl_amd_topology) == 24, "cl_device_topology_amd");
enum { OCL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD = 1 };

// No header has these parts of cl_nv_device_attribute_query. They are as hwloc uses them.
enum {
  OCL_DEVICE_PCI_BUS_ID_NV = 0x4008,
  OCL_DEVICE_PCI_SLOT_ID_NV = 0x4009,
  OCL_DEVICE_PCI_DOMAIN_ID_NV = 0x400A,
};

#define OCL_DEVICE_TYPE_ALL 0xFFFFFFFF

typedef void gs_cl_context_callback(const char *, const void *, size_t, void *);
typedef void gs_cl_memory_callback(cl_mem, void *);
typedef void gs_cl_program_callback(cl_program, void *);
typedef void gs_cl_event_callback(cl_event, cl_int, void *);
typedef void gs_cl_svm_callback(cl_command_queue, cl_uint, void **, void *);
typedef void gs_cl_native_kernel(void *);

#define GS_CL_CONSTANTS(X)                       \
  X(SUCCESS, 0)                                  \
  X(COMPLETE, 0x0)                               \
  X(RUNNING, 0x1)                                \
  X(SUBMITTED, 0x2)                              \
  X(PLATFORM_NAME, 0x0902)                       \
  X(DEVICE_TYPE, 0x1000)                         \
  X(DEVICE_TYPE_CPU, 1 << 1)                     \
  X(DEVICE_TYPE_GPU, 1 << 2)                     \
  X(DEVICE_VENDOR_ID, 0x1001)                    \
  X(DEVICE_EXTENSIONS, 0x1030)                   \
  X(DEVICE_PLATFORM, 0x1031)                     \
  X(DEVICE_PARENT_DEVICE, 0x1042)                \
  X(DEVICE_EXTENSIONS_WITH_VERSION, 0x1060)      \
  X(DEVICE_UUID_KHR, 0x106A)                     \
  X(UUID_SIZE_KHR, 16)                           \
  X(DEVICE_TOPOLOGY_AMD, 0x4037)                 \
  X(DEVICE_PCI_BUS_INFO_KHR, 0x410F)             \
  X(DEVICE_NAME, 0x102B)                         \
  X(CONTEXT_DEVICES, 0x1081)                     \
  X(QUEUE_DEVICE, 0x1091)                        \
  X(QUEUE_PROPERTIES, 0x1093)                    \
  X(QUEUE_PROPERTIES_ARRAY, 0x1098)              \
  X(QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 1 << 0) \
  X(QUEUE_PROFILING_ENABLE, 1 << 1)              \
  X(QUEUE_ON_DEVICE, 1 << 2)                     \
  X(MEM_SIZE, 0x1102)                            \
  X(MEM_ASSOCIATED_MEMOBJECT, 0x1107)            \
  X(IMAGE_ELEMENT_SIZE, 0x1111)                  \
  X(MAP_READ, 1 << 0)                            \
  X(MAP_WRITE, 1 << 1)                           \
  X(MAP_WRITE_INVALIDATE_REGION, 1 << 2)         \
  X(PROGRAM_DEVICES, 0x1163)                     \
  X(PROGRAM_BUILD_STATUS, 0x1181)                \
  X(PROGRAM_BUILD_LOG, 0x1183)                   \
  X(BUILD_ERROR, -2)                             \
  X(KERNEL_FUNCTION_NAME, 0x1190)                \
  X(EVENT_COMMAND_QUEUE, 0x11D0)                 \
  X(EVENT_COMMAND_EXECUTION_STATUS, 0x11D3)      \
  X(PROFILING_COMMAND_QUEUED, 0x1280)            \
  X(PROFILING_COMMAND_SUBMIT, 0x1281)            \
  X(PROFILING_COMMAND_START, 0x1282)             \
  X(PROFILING_COMMAND_END, 0x1283)

#define GS_CL_ERRORS(X)                             \
  X(DEVICE_NOT_FOUND, -1)                           \
  X(DEVICE_NOT_AVAILABLE, -2)                       \
  X(COMPILER_NOT_AVAILABLE, -3)                     \
  X(MEM_OBJECT_ALLOCATION_FAILURE, -4)              \
  X(OUT_OF_RESOURCES, -5)                           \
  X(OUT_OF_HOST_MEMORY, -6)                         \
  X(PROFILING_INFO_NOT_AVAILABLE, -7)               \
  X(MEM_COPY_OVERLAP, -8)                           \
  X(IMAGE_FORMAT_MISMATCH, -9)                      \
  X(IMAGE_FORMAT_NOT_SUPPORTED, -10)                \
  X(BUILD_PROGRAM_FAILURE, -11)                     \
  X(MAP_FAILURE, -12)                               \
  X(MISALIGNED_SUB_BUFFER_OFFSET, -13)              \
  X(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, -14) \
  X(COMPILE_PROGRAM_FAILURE, -15)                   \
  X(LINKER_NOT_AVAILABLE, -16)                      \
  X(LINK_PROGRAM_FAILURE, -17)                      \
  X(DEVICE_PARTITION_FAILED, -18)                   \
  X(KERNEL_ARG_INFO_NOT_AVAILABLE, -19)             \
  X(INVALID_VALUE, -30)                             \
  X(INVALID_DEVICE_TYPE, -31)                       \
  X(INVALID_PLATFORM, -32)                          \
  X(INVALID_DEVICE, -33)                            \
  X(INVALID_CONTEXT, -34)                           \
  X(INVALID_QUEUE_PROPERTIES, -35)                  \
  X(INVALID_COMMAND_QUEUE, -36)                     \
  X(INVALID_HOST_PTR, -37)                          \
  X(INVALID_MEM_OBJECT, -38)                        \
  X(INVALID_IMAGE_FORMAT_DESCRIPTOR, -39)           \
  X(INVALID_IMAGE_SIZE, -40)                        \
  X(INVALID_SAMPLER, -41)                           \
  X(INVALID_BINARY, -42)                            \
  X(INVALID_BUILD_OPTIONS, -43)                     \
  X(INVALID_PROGRAM, -44)                           \
  X(INVALID_PROGRAM_EXECUTABLE, -45)                \
  X(INVALID_KERNEL_NAME, -46)                       \
  X(INVALID_KERNEL_DEFINITION, -47)                 \
  X(INVALID_KERNEL, -48)                            \
  X(INVALID_ARG_INDEX, -49)                         \
  X(INVALID_ARG_VALUE, -50)                         \
  X(INVALID_ARG_SIZE, -51)                          \
  X(INVALID_KERNEL_ARGS, -52)                       \
  X(INVALID_WORK_DIMENSION, -53)                    \
  X(INVALID_WORK_GROUP_SIZE, -54)                   \
  X(INVALID_WORK_ITEM_SIZE, -55)                    \
  X(INVALID_GLOBAL_OFFSET, -56)                     \
  X(INVALID_EVENT_WAIT_LIST, -57)                   \
  X(INVALID_EVENT, -58)                             \
  X(INVALID_OPERATION, -59)                         \
  X(INVALID_GL_OBJECT, -60)                         \
  X(INVALID_BUFFER_SIZE, -61)                       \
  X(INVALID_MIP_LEVEL, -62)                         \
  X(INVALID_GLOBAL_WORK_SIZE, -63)                  \
  X(INVALID_PROPERTY, -64)                          \
  X(INVALID_IMAGE_DESCRIPTOR, -65)                  \
  X(INVALID_COMPILER_OPTIONS, -66)                  \
  X(INVALID_LINKER_OPTIONS, -67)                    \
  X(INVALID_DEVICE_PARTITION_COUNT, -68)            \
  X(INVALID_PIPE_SIZE, -69)                         \
  X(INVALID_DEVICE_QUEUE, -70)                      \
  X(INVALID_SPEC_ID, -71)                           \
  X(MAX_SIZE_RESTRICTION_EXCEEDED, -72)             \
  X(INVALID_GL_SHAREGROUP_REFERENCE_KHR, -1000)     \
  X(INVALID_EGL_OBJECT_KHR, -1093)                  \
  X(EGL_RESOURCE_NOT_ACQUIRED_KHR, -1092)           \
  X(PLATFORM_NOT_FOUND_KHR, -1001)                  \
  X(CONTEXT_TERMINATED_KHR, -1121)                  \
  X(INVALID_COMMAND_BUFFER_KHR, -1138)              \
  X(INVALID_SYNC_POINT_WAIT_LIST_KHR, -1139)        \
  X(INCOMPATIBLE_COMMAND_QUEUE_KHR, -1140)

#define GS_CL_DECLARE_CONSTANT(name, value) OCL_##name = (value),
enum { GS_CL_CONSTANTS(GS_CL_DECLARE_CONSTANT) GS_CL_ERRORS(GS_CL_DECLARE_CONSTANT) };

#endif
