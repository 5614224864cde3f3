// The part of the driver's and CUPTI's ABI that is used here, which is the same in CUDA 12 and 13.
// Later versions of a record only append members. abi_check.c holds all of it to the real headers.
#ifndef GPUSPAN_CUDA_ABI_H
#define GPUSPAN_CUDA_ABI_H

#include "backends/arrays.h"

// X(NVIDIA's name, value). Ours has the prefix GS_.
#define GS_CUDA_CONSTANTS(X)                            \
  X(CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED, 39) \
  X(CUPTI_CB_DOMAIN_DRIVER_API, 1)                      \
  X(CUPTI_CB_DOMAIN_RUNTIME_API, 2)                     \
  X(CUPTI_CB_DOMAIN_RESOURCE, 3)                        \
  X(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, 2)    \
  X(CUPTI_CB_DOMAIN_STATE, 6)                           \
  X(CUPTI_CBID_STATE_FATAL_ERROR, 1)                    \
  X(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_POOL_LIMIT, 2)    \
  X(CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER, 9)  \
  X(CUPTI_API_ENTER, 0)                                 \
  X(CUPTI_ACTIVITY_KIND_MEMCPY, 1)                      \
  X(CUPTI_ACTIVITY_KIND_MEMSET, 2)                      \
  X(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, 10)          \
  X(CUPTI_ACTIVITY_KIND_MEMCPY2, 22)                    \
  X(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED, 1)                \
  X(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, 1)                 \
  X(CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, 2)                 \
  X(CUPTI_ACTIVITY_MEMCPY_KIND_HTOA, 3)                 \
  X(CUPTI_ACTIVITY_MEMCPY_KIND_ATOH, 4)                 \
  X(CUPTI_ACTIVITY_MEMCPY_KIND_ATOA, 5)                 \
  X(CUPTI_ACTIVITY_MEMCPY_KIND_ATOD, 6)                 \
  X(CUPTI_ACTIVITY_MEMCPY_KIND_DTOA, 7)                 \
  X(CUPTI_ACTIVITY_MEMCPY_KIND_DTOD, 8)                 \
  X(CUPTI_ACTIVITY_MEMCPY_KIND_PTOP, 10)                \
  X(ACTIVITY_RECORD_ALIGNMENT, 8)                       \
  X(CUDA_ERROR_NOT_READY, 600)                          \
  X(CUDA_ERROR_DEINITIALIZED, 4)                        \
  X(CUDA_ERROR_ECC_UNCORRECTABLE, 214)                  \
  X(CUDA_ERROR_INVALID_HANDLE, 400)                     \
  X(CU_STREAM_NON_BLOCKING, 1)                          \
  X(CU_STREAM_CAPTURE_MODE_RELAXED, 2)                  \
  X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)             \
  X(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)              \
  X(CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                      \
  X(CUDA_ARRAY3D_SPARSE, 0x40)                          \
  X(CUDA_ARRAY3D_DEFERRED_MAPPING, 0x80)                \
  X(CU_MEMORYTYPE_HOST, 1)                              \
  X(CU_MEMORYTYPE_DEVICE, 2)                            \
  X(CU_MEMORYTYPE_ARRAY, 3)                             \
  X(CU_MEMCPY_OPERAND_TYPE_POINTER, 1)                  \
  X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                \
  X(CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                 \
  X(cudaErrorNotReady, 600)                             \
  X(cudaMemcpyHostToHost, 0)                            \
  X(cudaMemcpyHostToDevice, 1)                          \
  X(cudaMemcpyDeviceToHost, 2)                          \
  X(cudaMemcpyDeviceToDevice, 3)

#define GS_CUDA_CONSTANT(name, value) GS_##name = value,
enum { GS_CUDA_CONSTANTS(GS_CUDA_CONSTANT) };

// CUpti_CallbackData
typedef struct {
  uint32_t callbackSite;
  const char *functionName;
  const void *functionParams;
  void *functionReturnValue;
  const char *symbolName;
  void *context;
  uint32_t contextUid;
  uint64_t *correlationData;
  uint32_t correlationId;
} cupti_call;

// CUpti_SubscriberParams
typedef struct {
  size_t structSize;
  const char *subscriberName;
  uint64_t unused[2];
  uint8_t allowMultipleSubscribers;
} cupti_subscriber;

// CUpti_ResourceData
typedef struct {
  void *context;
} cupti_resource;

// CUpti_StateData
typedef struct {
  struct {
    uint32_t result;
    const char *message;
  } notification;
} cupti_state;

enum { GS_CUDA_LEGACY_STREAM = 1, GS_CUDA_PER_THREAD_STREAM = 2, GS_CUDA_LAUNCH_SIZES = 7 };

// CUlaunchConfig. Its sizes are the grid's three, the block's three, and that of shared memory.
typedef struct {
  uint32_t sizes[GS_CUDA_LAUNCH_SIZES];
  void *hStream;
} cuda_launch_config;

// cuLaunchKernel_params
typedef struct {
  void *f;
  cuda_launch_config config;
} cuda_launch;

// CUDA_MEMCPY3D_BATCH_OP
typedef struct {
  struct {
    uint32_t type;
    uint64_t unused[4];
  } src, dst;
  gs_extent extent;
  uint64_t unused;
} cuda_box_copy;

// CUuuid
typedef struct {
  uint8_t bytes[16];
} cuda_uuid;

// CUpti_Activity
typedef struct {
  uint32_t kind;
} cupti_record;

// CUpti_ActivityKernel9 and later
typedef struct {
  uint32_t kind;
  uint16_t unused0, registersPerThread;
  uint64_t unused1, start, end, unused2;
  uint32_t deviceId, unused3, streamId;
  int32_t gridX, gridY, gridZ, blockX, blockY, blockZ;
  int32_t staticSharedMemory, dynamicSharedMemory;
  uint32_t localMemoryPerThread, unused4, correlationId;
  uint64_t unused5;
  const char *name;
} cupti_kernel;

// CUpti_ActivityMemcpy5 and later
typedef struct {
  uint32_t kind;
  uint8_t copyKind;
  uint64_t bytes, start, end;
  uint32_t deviceId, unused, streamId, correlationId;
} cupti_copy;

// CUpti_ActivityMemcpyPtoP4
typedef struct {
  uint32_t kind;
  uint64_t bytes, start, end;
  uint32_t deviceId, unused0, streamId, unused1[4], correlationId;
} cupti_peer_copy;

// CUpti_ActivityMemset4
typedef struct {
  uint32_t kind;
  uint64_t bytes, start, end;
  uint32_t deviceId, unused, streamId, correlationId;
} cupti_memset;

typedef void *cuda_context, *cuda_green_context, *cuda_stream, *cuda_event, *cuda_function,
    *cuda_kernel;

typedef void cupti_callback(void *user, uint32_t domain, uint32_t id, const void *data);
typedef void cupti_buffer_wanted(uint8_t **buffer, size_t *bytes, size_t *max_records);
typedef void cupti_buffer_filled(void *context, uint32_t stream, uint8_t *buffer, size_t bytes,
                                 size_t valid_bytes);
typedef void cupti_buffer_wanted_v2(uint8_t **buffer, size_t *bytes, size_t *max_records,
                                    void *more);
typedef void cupti_buffer_filled_v2(uint8_t *buffer, size_t bytes, size_t valid_bytes, void *more);

// X(function, parameters). Each returns 0 or an error code.
#define GS_CUPTI_FUNCTIONS(X)                                                       \
  X(cuptiGetVersion, (uint32_t *))                                                  \
  X(cuptiGetResultString, (uint32_t, const char **))                                \
  X(cuptiGetCallbackName, (uint32_t, uint32_t, const char **))                      \
  X(cuptiSubscribe, (void **, cupti_callback *, void *))                            \
  X(cuptiUnsubscribe, (void *))                                                     \
  X(cuptiEnableCallback, (uint32_t, void *, uint32_t, uint32_t))                    \
  X(cuptiActivityRegisterTimestampCallback, (uint64_t(*)(void)))                    \
  X(cuptiActivityRegisterCallbacks, (cupti_buffer_wanted *, cupti_buffer_filled *)) \
  X(cuptiActivitySetAttribute, (uint32_t, size_t *, void *))                        \
  X(cuptiActivityEnable, (uint32_t))                                                \
  X(cuptiActivityDisable, (uint32_t))                                               \
  X(cuptiActivityFlushAll, (uint32_t))                                              \
  X(cuptiActivityGetNextRecord, (uint8_t *, size_t, cupti_record **))               \
  X(cuptiActivityGetNumDroppedRecords, (void *, uint32_t, size_t *))

// From CUPTI 13.4 on, these do the same for one subscriber among several.
#define GS_CUPTI_SHARED_FUNCTIONS(X)                                             \
  X(cuptiSubscribe_v2, (void **, cupti_callback *, void *, cupti_subscriber *))  \
  X(cuptiActivityRegisterCallbacks_v2,                                           \
    (void *, cupti_buffer_wanted_v2 *, cupti_buffer_filled_v2 *))                \
  X(cuptiActivityGetAttribute_v2, (void *, uint32_t, size_t *, void *))          \
  X(cuptiActivitySetAttribute_v2, (void *, uint32_t, size_t *, void *))          \
  X(cuptiActivityEnable_v2, (void *, uint32_t, void *))                          \
  X(cuptiActivityDisable_v2, (void *, uint32_t, void *))                         \
  X(cuptiActivityGetNextRecord_v2, (void *, uint8_t *, size_t, cupti_record **)) \
  X(cuptiActivityGetNumDroppedRecords_v2, (void *, void *, uint32_t, size_t *))
enum {
  GS_CUPTI_ACTIVITY_ATTR_MULTIPLE_SUBSCRIBER_STATE = 12,
  GS_CUPTI_ACTIVITY_ATTR_TIMESTAMP_CALLBACK = 22
};

// Each of the driver's is NULL if it lacks the function.
#define GS_CUDA_DRIVER_FUNCTIONS(X)                                              \
  X(cuDriverGetVersion, (int *))                                                 \
  X(cuGetErrorName, (uint32_t, const char **))                                   \
  X(cuDeviceGetName, (char *, int, int))                                         \
  X(cuDeviceGetPCIBusId, (char *, int, int))                                     \
  X(cuDeviceGetUuid, (cuda_uuid *, int))                                         \
  X(cuDeviceGetUuid_v2, (cuda_uuid *, int))                                      \
  X(cuDevicePrimaryCtxGetState, (int, unsigned *, int *))                        \
  X(cuCtxGetDevice, (int *))                                                     \
  X(cuCtxGetCurrent, (cuda_context *))                                           \
  X(cuCtxFromGreenCtx, (cuda_context *, cuda_green_context))                     \
  X(cuStreamDestroy_v2, (cuda_stream))                                           \
  X(cuEventDestroy_v2, (cuda_event))                                             \
  X(cuPointerGetAttributes, (unsigned, uint32_t *, void **, unsigned long long)) \
  X(cuFuncGetName, (const char **, cuda_function))                               \
  X(cuKernelGetName, (const char **, cuda_kernel))

// Timing by events needs all of these, which a driver has from CUDA 12.0 on.
#define GS_CUDA_TIMING_FUNCTIONS(X)                        \
  X(cuCtxGetId, (cuda_context, unsigned long long *))      \
  X(cuCtxPushCurrent_v2, (cuda_context))                   \
  X(cuCtxPopCurrent_v2, (cuda_context *))                  \
  X(cuStreamCreate, (cuda_stream *, unsigned))             \
  X(cuStreamIsCapturing, (cuda_stream, uint32_t *))        \
  X(cuThreadExchangeStreamCaptureMode, (uint32_t *))       \
  X(cuEventCreate, (cuda_event *, unsigned))               \
  X(cuEventRecord, (cuda_event, cuda_stream))              \
  X(cuEventQuery, (cuda_event))                            \
  X(cuEventElapsedTime, (float *, cuda_event, cuda_event)) \
  X(cuFuncGetAttribute, (int *, uint32_t, cuda_function))  \
  X(cuKernelGetAttribute, (int *, uint32_t, cuda_kernel, int))

#endif
