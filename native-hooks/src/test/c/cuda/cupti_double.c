// The double's libcupti. Like the real one, it keeps a buffer until all work in it has finished,
// gives full ones back unasked, and uses CLOCK_REALTIME unless it is given a clock. Before 12.9 it
// crashes if it is refused a buffer, and from 13.0 on it wants one for each thread.
//
// The kernel `untimed` is reported without times, and `fatal` makes CUPTI shut itself down.
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "double.h"

#if CUPTI_API_VERSION >= 130200
typedef CUpti_ActivityKernel11 kernel_record;
#else
typedef CUpti_ActivityKernel9 kernel_record;
#endif

enum { MAX_IDS = 1024, MAX_BUFFERS = 4096, CUPTI_12_2 = 20, CUPTI_12_9 = 27, CUPTI_13_0 = 130000 };

static const char *const NAMES[CUPTI_CB_DOMAIN_SIZE][MAX_IDS] = {
#define CALLBACK(domain, name) \
  [CUPTI_CB_DOMAIN_##domain##_API][CUPTI_##domain##_TRACE_CBID_##name] = #name,
#include "callbacks.def"
};

static _Atomic CUpti_CallbackFunc subscriber;
static atomic_bool callbacks[CUPTI_CB_DOMAIN_SIZE][MAX_IDS], kinds[CUPTI_ACTIVITY_KIND_COUNT];
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static int64_t clock_offset;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer {
  uint8_t *memory;
  size_t bytes, used;
  uint64_t finished_at;
  const void *thread;  // for which it is being filled, or NULL once it is full
} buffers[MAX_BUFFERS];
static size_t buffer_count, most_buffers_held, dropped, device_buffer_limit = 250;
static bool per_thread = CUPTI_API_VERSION >= CUPTI_13_0;
static atomic_bool has_failed;

// The real one would start again.
static void check_alive(void) {
  if (has_failed) abort();
}

static _Thread_local bool is_in_v2;

// It refuses to mix its two generations of functions.
static void check_generation(void) {
  if (is_in_v2 != !!getenv("CUDA_DOUBLE_SHARES")) abort();
}

static uint32_t claimed_version(void) {
  const char *claimed = getenv("CUDA_DOUBLE_CUPTI_VERSION");
  if (getenv("CUDA_DOUBLE_SHARES")) return 130400;
  return claimed ? (uint32_t)atoi(claimed) : CUPTI_API_VERSION;
}

static void blank_unfinished(struct buffer *buffer, uint64_t now);

static void give_back(bool only_full, bool forced) {
  uint64_t now = double_time(CLOCK_MONOTONIC);
  size_t kept = 0;
  for (struct buffer *buffer = buffers; buffer < buffers + buffer_count; buffer++) {
    if (!forced && (buffer->finished_at > now || (only_full && buffer->thread))) {
      buffers[kept++] = *buffer;
      continue;
    }
    if (forced) blank_unfinished(buffer, now);
    complete(NULL, 0, buffer->memory, buffer->bytes, buffer->used);
  }
  buffer_count = kept;
}

static size_t size_of(CUpti_ActivityKind kind) {
  return kind == CUPTI_ACTIVITY_KIND_MEMCPY    ? sizeof(CUpti_ActivityMemcpy6)
         : kind == CUPTI_ACTIVITY_KIND_MEMCPY2 ? sizeof(CUpti_ActivityMemcpyPtoP4)
         : kind == CUPTI_ACTIVITY_KIND_MEMSET  ? sizeof(CUpti_ActivityMemset4)
                                               : sizeof(kernel_record);
}

static struct buffer *buffer_with_room(size_t bytes) {
  static _Thread_local char this_thread;
  const void *thread = per_thread ? &this_thread : (void *)buffers;
  for (size_t i = buffer_count; i--;) {
    struct buffer *buffer = &buffers[i];
    if (buffer->thread != thread) continue;
    if (buffer->used + bytes <= buffer->bytes && !getenv("CUDA_DOUBLE_SMALL_BUFFERS"))
      return buffer;
    buffer->thread = NULL;
    give_back(true, false);
    break;
  }
  struct buffer fresh = {.thread = thread};
  request(&fresh.memory, &fresh.bytes, &(size_t){0});
  if (!fresh.memory && claimed_version() < CUPTI_12_9) abort();
  if (!fresh.memory) return NULL;
  if ((uintptr_t)fresh.memory % ACTIVITY_RECORD_ALIGNMENT || buffer_count == MAX_BUFFERS) abort();
  buffers[buffer_count++] = fresh;
  if (buffer_count > most_buffers_held) most_buffers_held = buffer_count;
  return &buffers[buffer_count - 1];
}

static void *reserve(size_t bytes, uint64_t finished_at) {
  struct buffer *buffer = buffer_with_room(bytes);
  if (!buffer) return NULL;
  buffer->finished_at = finished_at;
  buffer->used += bytes;
  return buffer->memory + buffer->used - bytes;
}

#define COMMON                                                                                  \
  .kind = work->kind, .start = work->start + clock_offset,                                      \
  .end = work->start + work->duration + clock_offset, .contextId = 1, .deviceId = work->device, \
  .streamId = work->stream, .correlationId = work->correlation

static void fill(void *record, const double_work *work) {
  if (work->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    *(CUpti_ActivityMemcpy6 *)record =
        (CUpti_ActivityMemcpy6){COMMON, .bytes = work->bytes, .copyKind = work->copy_kind};
  } else if (work->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    *(CUpti_ActivityMemcpyPtoP4 *)record =
        (CUpti_ActivityMemcpyPtoP4){COMMON, .bytes = work->bytes, .dstDeviceId = 1};
  } else if (work->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    *(CUpti_ActivityMemset4 *)record = (CUpti_ActivityMemset4){COMMON, .bytes = work->bytes};
  } else {
    *(kernel_record *)record = (kernel_record){COMMON,
                                               .name = work->kernel,
                                               .gridX = work->grid[0],
                                               .gridY = work->grid[1],
                                               .gridZ = work->grid[2],
                                               .blockX = work->block[0],
                                               .blockY = work->block[1],
                                               .blockZ = work->block[2],
                                               .registersPerThread = DOUBLE_REGISTERS,
                                               .staticSharedMemory = DOUBLE_STATIC_SHARED_BYTES,
                                               .dynamicSharedMemory = work->shared_bytes};
  }
}

static void call_back(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
  CUpti_CallbackFunc function = subscriber;
  if (function && callbacks[domain][id]) function(NULL, domain, id, data);
}

static bool is_kernel(const double_work *work, const char *name) {
  return work->kernel && strcmp(work->kernel, name) == 0;
}

// No call in progress gets its callback on exit.
static void fail(void) {
  has_failed = true;
  call_back(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR,
            &(CUpti_StateData){.notification = {CUPTI_ERROR_UNKNOWN, "the double gave up"}});
  subscriber = NULL;
}

static void enqueued(const double_work *work) {
  if (is_kernel(work, "fatal")) fail();
  if (!kinds[work->kind] || has_failed) return;
  pthread_mutex_lock(&lock);
  void *record = reserve(size_of(work->kind), work->start + work->duration);
  if (record) fill(record, work);
  if (record && is_kernel(work, "untimed")) {
    ((kernel_record *)record)->start = ((kernel_record *)record)->end = 0;
  }
  dropped += !record;
  pthread_mutex_unlock(&lock);
}

// Every kind of record has its two times in the same place.
static void blank_unfinished(struct buffer *buffer, uint64_t now) {
  for (CUpti_Activity *record = NULL;
       cuptiActivityGetNextRecord(buffer->memory, buffer->used, &record) == CUPTI_SUCCESS;) {
    CUpti_ActivityMemset4 *times = (void *)record;
    if (times->end > now + clock_offset) times->start = times->end = 0;
  }
}

static uint64_t real_time(void) { return double_time(CLOCK_REALTIME); }

static void use_clock(CUpti_TimestampCallbackFunc clock) {
  clock_offset = INT64_MAX;
  for (int attempt = 0; attempt < 10; attempt++) {  // the least is the one not interrupted
    uint64_t before = double_time(CLOCK_MONOTONIC);
    int64_t offset = (int64_t)(clock() - before);
    if (offset < clock_offset) clock_offset = offset;
  }
  const char *skew = getenv("CUDA_DOUBLE_SKEW_NS");
  if (skew) clock_offset += atoll(skew);
}

CUptiResult cuptiGetVersion(uint32_t *version) {
  *version = claimed_version();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t *index) {
  check_alive();
  if (context) *index = context->device;
  return context ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_DEVICE;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text) {
  *text = result ? "CUPTI_ERROR_UNKNOWN" : "CUPTI_SUCCESS";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name) {
  *name = id < MAX_IDS ? NAMES[domain][id] : NULL;
  return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc function,
                           void *user) {
  (void)user;
  check_generation();
  if (subscriber || getenv("CUDA_DOUBLE_TAKEN")) {
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  }
  static const double_tool TOOL = {call_back, enqueued};
  use_clock(real_time);
  subscriber = function;
  *handle = (CUpti_SubscriberHandle)&subscriber;
  double_attach(&TOOL);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle) {
  (void)handle;
  subscriber = NULL;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  if (!handle || id >= MAX_IDS) return CUPTI_ERROR_INVALID_PARAMETER;
  if (domain == CUPTI_CB_DOMAIN_STATE && claimed_version() < CUPTI_12_2) {
    return CUPTI_ERROR_INVALID_PARAMETER;
  }
  callbacks[domain][id] = enable;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) {
  check_generation();
  use_clock(clock);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc on_request,
                                           CUpti_BuffersCallbackCompleteFunc on_complete) {
  check_generation();
  request = on_request;
  complete = on_complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute which, size_t *bytes, void *value) {
  check_generation();
  if (which == CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER && *bytes == 1 && !request) {
    per_thread = *(uint8_t *)value;
  } else if (which == CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_POOL_LIMIT && *bytes == sizeof(size_t)) {
    device_buffer_limit = *(size_t *)value;
  } else {
    return CUPTI_ERROR_INVALID_PARAMETER;
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  check_generation();
  if (!request) return CUPTI_ERROR_INVALID_OPERATION;
  kinds[kind] = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  check_alive();
  check_generation();
  kinds[kind] = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags) {
  check_alive();
  if (!complete) return CUPTI_ERROR_INVALID_OPERATION;
  pthread_mutex_lock(&lock);
  give_back(false, flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  pthread_mutex_unlock(&lock);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t bytes, CUpti_Activity **record) {
  check_alive();
  uint8_t *next = *record ? (uint8_t *)*record + size_of((*record)->kind) : buffer;
  if (next >= buffer + bytes) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = (CUpti_Activity *)next;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count) {
  (void)context, (void)stream;
  check_alive();
  check_generation();
  pthread_mutex_lock(&lock);
  *count = dropped;
  dropped = 0;
  pthread_mutex_unlock(&lock);
  return CUPTI_SUCCESS;
}

#if CUPTI_API_VERSION >= 130200
// The functions for one subscriber among several. The last two, and the clock's attribute, are not
// in the headers before 13.4.
enum { TIMESTAMP_CALLBACK = 22 };
static CUpti_BuffersCallbackRequestFunc_v2 request_v2;
static CUpti_BuffersCallbackCompleteFunc_v2 complete_v2;

#define AS_V2(call)                                                        \
  if (handle != (void *)&subscriber) return CUPTI_ERROR_INVALID_PARAMETER; \
  is_in_v2 = true;                                                         \
  CUptiResult result = call;                                               \
  is_in_v2 = false;                                                        \
  return result

CUptiResult cuptiSubscribe_v2(CUpti_SubscriberHandle *own, CUpti_CallbackFunc function, void *user,
                              CUpti_SubscriberParams *wishes) {
  if (wishes->structSize != sizeof *wishes) return CUPTI_ERROR_INVALID_PARAMETER;
  if (!wishes->allowMultipleSubscribers) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  void *handle = &subscriber;
  AS_V2(cuptiSubscribe(own, function, user));
}

static void on_request(uint8_t **buffer, size_t *bytes, size_t *most) {
  request_v2(buffer, bytes, most, NULL);
}

static void on_complete(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes,
                        size_t used) {
  (void)context, (void)stream;
  complete_v2(buffer, bytes, used, NULL);
}

CUptiResult cuptiActivityRegisterCallbacks_v2(CUpti_SubscriberHandle handle,
                                              CUpti_BuffersCallbackRequestFunc_v2 wanted,
                                              CUpti_BuffersCallbackCompleteFunc_v2 filled) {
  request_v2 = wanted;
  complete_v2 = filled;
  AS_V2(cuptiActivityRegisterCallbacks(on_request, on_complete));
}

CUptiResult cuptiActivityGetAttribute_v2(CUpti_SubscriberHandle handle,
                                         CUpti_ActivityAttribute which, size_t *bytes,
                                         void *value) {
  (void)handle;
  if (which != CUPTI_ACTIVITY_ATTR_MULTIPLE_SUBSCRIBER_STATE || *bytes != 1)
    return CUPTI_ERROR_INVALID_PARAMETER;
  *(uint8_t *)value = subscriber || getenv("CUDA_DOUBLE_JOINS") ? 1 : 2;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute_v2(CUpti_SubscriberHandle handle,
                                         CUpti_ActivityAttribute which, size_t *bytes,
                                         void *value) {
  // In the middle of a session that is undefined.
  if (which == CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER && getenv("CUDA_DOUBLE_JOINS"))
    abort();
  AS_V2((int)which == TIMESTAMP_CALLBACK
            ? cuptiActivityRegisterTimestampCallback(*(CUpti_TimestampCallbackFunc *)value)
            : cuptiActivitySetAttribute(which, bytes, value));
}

CUptiResult cuptiActivityEnable_v2(CUpti_SubscriberHandle handle, CUpti_ActivityKind kind,
                                   CUpti_ActivityConfig *fields) {
  AS_V2(fields ? CUPTI_ERROR_INVALID_PARAMETER : cuptiActivityEnable(kind));
}

CUptiResult cuptiActivityDisable_v2(CUpti_SubscriberHandle handle, CUpti_ActivityKind kind,
                                    CUpti_ActivityConfig *fields) {
  AS_V2(fields ? CUPTI_ERROR_INVALID_PARAMETER : cuptiActivityDisable(kind));
}

CUptiResult cuptiActivityGetNextRecord_v2(CUpti_SubscriberHandle handle, uint8_t *buffer,
                                          size_t bytes, CUpti_Activity **record) {
  AS_V2(cuptiActivityGetNextRecord(buffer, bytes, record));
}

CUptiResult cuptiActivityGetNumDroppedRecords_v2(CUpti_SubscriberHandle handle, CUcontext context,
                                                 uint32_t stream, size_t *count) {
  AS_V2(cuptiActivityGetNumDroppedRecords(context, stream, count));
}
#endif

double_state double_cupti_state(void) {
  double_state state = {0, 0, most_buffers_held, device_buffer_limit};
  for (int domain = 0; domain < CUPTI_CB_DOMAIN_SIZE; domain++) {
    for (int id = 0; id < MAX_IDS; id++) state.enabled_callbacks += callbacks[domain][id];
  }
  for (int kind = 0; kind < CUPTI_ACTIVITY_KIND_COUNT; kind++) state.enabled_kinds += kinds[kind];
  return state;
}
