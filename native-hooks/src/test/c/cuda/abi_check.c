// Compiles only if everything that the CUDA back end declares agrees with the real headers.
#include <cupti.h>

#include "backends/cuda/abi.h"

#undef cuEventElapsedTime  // the first version is the one that every driver has

#define CONSTANT(name, value) _Static_assert(name == value, #name);
GS_CUDA_CONSTANTS(CONSTANT)

#define RUNTIME_ERROR(code, name) CONSTANT(name, code)
#include "backends/cuda/runtime_errors.def"

_Static_assert((CUPTI_API_VERSION >= 18 && CUPTI_API_VERSION <= 28) ||
                   CUPTI_API_VERSION / 10000 == 13,
               "a version that libraries.c accepts");

#define WIDTH(type, member) sizeof(((type *)0)->member)
#define SAME(ours, theirs, member)                                     \
  _Static_assert(offsetof(ours, member) == offsetof(theirs, member) && \
                     WIDTH(ours, member) == WIDTH(theirs, member),     \
                 #theirs "." #member)

SAME(cupti_call, CUpti_CallbackData, callbackSite);
SAME(cupti_call, CUpti_CallbackData, functionParams);
SAME(cupti_call, CUpti_CallbackData, functionReturnValue);
SAME(cupti_call, CUpti_CallbackData, symbolName);
SAME(cupti_call, CUpti_CallbackData, context);
SAME(cupti_call, CUpti_CallbackData, contextUid);
SAME(cupti_call, CUpti_CallbackData, correlationId);
SAME(cupti_resource, CUpti_ResourceData, context);
SAME(cupti_state, CUpti_StateData, notification.result);
SAME(cupti_state, CUpti_StateData, notification.message);
SAME(cuda_launch_config, CUlaunchConfig, hStream);
_Static_assert(offsetof(CUlaunchConfig, blockDimX) == 12 &&
                   offsetof(CUlaunchConfig, sharedMemBytes) == 24,
               "the sizes of a launch");
_Static_assert(offsetof(cuLaunchKernel_params, hStream) == offsetof(cuda_launch, config.hStream),
               "as a wrapper packs them");
SAME(cuda_uuid, CUuuid, bytes);
SAME(cuda_box_copy, CUDA_MEMCPY3D_BATCH_OP, src.type);
SAME(cuda_box_copy, CUDA_MEMCPY3D_BATCH_OP, dst.type);
SAME(cuda_box_copy, CUDA_MEMCPY3D_BATCH_OP, extent);
_Static_assert(sizeof(cuda_box_copy) == sizeof(CUDA_MEMCPY3D_BATCH_OP), "they lie in an array");
#define SAME_IN_BOTH_ARRAYS(member)              \
  SAME(gs_array, CUDA_ARRAY_DESCRIPTOR, member); \
  SAME(gs_3d_array, CUDA_ARRAY3D_DESCRIPTOR, member)
SAME_IN_BOTH_ARRAYS(Width);
SAME_IN_BOTH_ARRAYS(Height);
SAME_IN_BOTH_ARRAYS(Format);
SAME_IN_BOTH_ARRAYS(NumChannels);
SAME(gs_3d_array, CUDA_ARRAY3D_DESCRIPTOR, Depth);
SAME(gs_3d_array, CUDA_ARRAY3D_DESCRIPTOR, Flags);
#define SAME_FORMAT(name, value, ...) CONSTANT(CU_AD_FORMAT_##name, value)
GS_ARRAY_FORMATS(SAME_FORMAT)
GS_BLOCK_FORMATS(SAME_FORMAT)
#if CUDA_VERSION >= 13000
GS_BLOCK_FORMATS_OF_CUDA_13(SAME_FORMAT)
#endif
CONSTANT(CUDA_ARRAY3D_LAYERED, GS_ARRAY_LAYERED)
CONSTANT(CUDA_ARRAY3D_CUBEMAP, GS_ARRAY_CUBEMAP)
#if CUPTI_API_VERSION >= 130200
CONSTANT(CUPTI_ACTIVITY_ATTR_MULTIPLE_SUBSCRIBER_STATE,
         (int)GS_CUPTI_ACTIVITY_ATTR_MULTIPLE_SUBSCRIBER_STATE)
SAME(cupti_subscriber, CUpti_SubscriberParams, subscriberName);
SAME(cupti_subscriber, CUpti_SubscriberParams, allowMultipleSubscribers);
_Static_assert(sizeof(cupti_subscriber) == sizeof(CUpti_SubscriberParams), "it says its size");
#endif
SAME(cupti_record, CUpti_Activity, kind);

#define WORK(ours, theirs)      \
  SAME(ours, theirs, kind);     \
  SAME(ours, theirs, start);    \
  SAME(ours, theirs, end);      \
  SAME(ours, theirs, deviceId); \
  SAME(ours, theirs, streamId); \
  SAME(ours, theirs, correlationId)

#define TRANSFER(ours, theirs) \
  WORK(ours, theirs);          \
  SAME(ours, theirs, bytes)

#define COPY(theirs)            \
  TRANSFER(cupti_copy, theirs); \
  SAME(cupti_copy, theirs, copyKind)

#define KERNEL(theirs)                             \
  WORK(cupti_kernel, theirs);                      \
  SAME(cupti_kernel, theirs, name);                \
  SAME(cupti_kernel, theirs, gridX);               \
  SAME(cupti_kernel, theirs, gridY);               \
  SAME(cupti_kernel, theirs, gridZ);               \
  SAME(cupti_kernel, theirs, blockX);              \
  SAME(cupti_kernel, theirs, blockY);              \
  SAME(cupti_kernel, theirs, blockZ);              \
  SAME(cupti_kernel, theirs, registersPerThread);  \
  SAME(cupti_kernel, theirs, staticSharedMemory);  \
  SAME(cupti_kernel, theirs, dynamicSharedMemory); \
  SAME(cupti_kernel, theirs, localMemoryPerThread)

KERNEL(CUpti_ActivityKernel9);
COPY(CUpti_ActivityMemcpy5);
TRANSFER(cupti_peer_copy, CUpti_ActivityMemcpyPtoP4);
TRANSFER(cupti_memset, CUpti_ActivityMemset4);
#if CUPTI_API_VERSION >= 26
COPY(CUpti_ActivityMemcpy6);
#endif
#if CUPTI_API_VERSION >= 130000
KERNEL(CUpti_ActivityKernel10);
#endif
#if CUPTI_API_VERSION >= 130200
KERNEL(CUpti_ActivityKernel11);
#endif

// The width that arguments.c reads for each role.
enum { SIZE = 8, PITCH = 8, ADDRESS = 8, NEW_ADDRESS = 8, KIND = 4, SOURCE = 4, TARGET = 4 };
enum { SHORTS = 8, INTS = 8, CONTEXT = 8, FLAGS = 4 };
enum { ARRAY = 8, ARRAY_3D = 8, LEVELS = 4, COUNT = 8, SIZES = 8, BOXES = 8 };
enum { STREAM = 8, EVENT = 8, DESTROYED = 8, NEW_STREAM = 8, NEW_EVENT = 8, NEW_PROGRAM = 8 };
#define PLACED(type, role, member, offset)                                        \
  _Static_assert(offsetof(type, member) == offset && WIDTH(type, member) == role, \
                 #type "." #member);
#define ARGUMENT(function, version, role, parameter, offset) \
  PLACED(function##version##_params, role, parameter, offset)
#define MEMBER(function, version, first, role, member, offset) \
  PLACED(function##version##_params, ADDRESS, first, 0)        \
  PLACED(__typeof__(*((function##version##_params *)0)->first), role, member, offset)
#if CUDA_VERSION >= 13000
#define SINCE_CUDA_13(line) line
#else
#define SINCE_CUDA_13(line)
#endif
#include "backends/cuda/arguments.def"
#include "backends/cuda/handles.def"

// With NVIDIA's name for a record, our prototypes are theirs. An enum is a uint32_t.
#define cupti_record CUpti_Activity
#define cuda_uuid CUuuid
#define cuda_context CUcontext
#define cuda_green_context CUgreenCtx
#define cuda_stream CUstream
#define cuda_event CUevent
#define cuda_function CUfunction
#define cuda_kernel CUkernel
#define DECLARED(function, parameters) typedef uint32_t(*function##_type) parameters;
GS_CUPTI_FUNCTIONS(DECLARED)
GS_CUDA_DRIVER_FUNCTIONS(DECLARED)
GS_CUDA_TIMING_FUNCTIONS(DECLARED)

#define TYPED(function, type) \
  _Static_assert(__builtin_types_compatible_p(__typeof__(&function), type), #function)
#define AS_DECLARED(function) TYPED(function, function##_type)
AS_DECLARED(cuptiGetVersion);
AS_DECLARED(cuptiGetResultString);
AS_DECLARED(cuptiGetCallbackName);
AS_DECLARED(cuptiActivityRegisterTimestampCallback);
AS_DECLARED(cuptiActivitySetAttribute);
AS_DECLARED(cuptiActivityEnable);
AS_DECLARED(cuptiActivityDisable);
AS_DECLARED(cuptiActivityFlushAll);
AS_DECLARED(cuptiActivityGetNextRecord);
CUresult cuEventElapsedTime(float *, CUevent, CUevent);
#define DRIVERS(function, parameters) AS_DECLARED(function);
GS_CUDA_DRIVER_FUNCTIONS(DRIVERS)
GS_CUDA_TIMING_FUNCTIONS(DRIVERS)

// These differ from ours only in that we write void * for a handle.
TYPED(cuptiSubscribe, uint32_t (*)(CUpti_SubscriberHandle *, cupti_callback *, void *));
TYPED(cuptiGetDeviceId, uint32_t (*)(CUcontext, uint32_t *));
TYPED(cuptiUnsubscribe, uint32_t (*)(CUpti_SubscriberHandle));
TYPED(cuptiEnableCallback, uint32_t (*)(uint32_t, CUpti_SubscriberHandle, uint32_t, uint32_t));
TYPED(cuptiActivityGetNumDroppedRecords, uint32_t (*)(CUcontext, uint32_t, size_t *));
TYPED(cuptiActivityRegisterCallbacks,
      uint32_t (*)(cupti_buffer_wanted *,
                   void (*)(CUcontext, uint32_t, uint8_t *, size_t, size_t)));
