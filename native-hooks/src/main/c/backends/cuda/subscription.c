#include "backends/cuda/subscription.h"

#include "backends/cuda/libraries.h"

// Sharing needs the driver of CUDA 13.3, and a clock for each subscriber needs CUPTI 13.4.
enum { SHARING_DRIVER = 13030, SHARING_CUPTI = 130400 };

// The two generations of functions cannot be mixed, so each of the first is led to its successor.
static void *own;
static cupti_buffer_wanted *on_wanted;
static cupti_buffer_filled *on_filled;

static void wanted(uint8_t **buffer, size_t *bytes, size_t *max_records, void *more) {
  (void)more;
  on_wanted(buffer, bytes, max_records);
}

static void filled(uint8_t *buffer, size_t bytes, size_t valid_bytes, void *more) {
  (void)more;
  on_filled(NULL, 0, buffer, bytes, valid_bytes);
}

static uint32_t register_callbacks(cupti_buffer_wanted *lend, cupti_buffer_filled *take_back) {
  on_wanted = lend;
  on_filled = take_back;
  return gs_nvidia.cuptiActivityRegisterCallbacks_v2(own, wanted, filled);
}

static uint32_t set_attribute(uint32_t attribute, size_t *bytes, void *value) {
  return gs_nvidia.cuptiActivitySetAttribute_v2(own, attribute, bytes, value);
}

static uint32_t register_clock(uint64_t (*clock)(void)) {
  return set_attribute(GS_CUPTI_ACTIVITY_ATTR_TIMESTAMP_CALLBACK, &(size_t){sizeof clock}, &clock);
}

static uint32_t enable(uint32_t kind) { return gs_nvidia.cuptiActivityEnable_v2(own, kind, NULL); }

static uint32_t disable(uint32_t kind) {
  return gs_nvidia.cuptiActivityDisable_v2(own, kind, NULL);
}

static uint32_t next_record(uint8_t *buffer, size_t bytes, cupti_record **record) {
  return gs_nvidia.cuptiActivityGetNextRecord_v2(own, buffer, bytes, record);
}

static uint32_t count_dropped(void *context, uint32_t stream, size_t *count) {
  return gs_nvidia.cuptiActivityGetNumDroppedRecords_v2(own, context, stream, count);
}

#define IS_THERE(name, parameters) &&gs_nvidia.name
static bool can_share(void) {
  return gs_cupti_version >= SHARING_CUPTI &&
         gs_cuda_driver_version() >= SHARING_DRIVER GS_CUPTI_SHARED_FUNCTIONS(IS_THERE);
}

static bool has_joined;

bool gs_cuda_has_joined_another_tool(void) { return has_joined; }

static bool is_shared_already(void) {
  enum { SHARED = 1 };
  uint8_t state = 0;
  return !gs_nvidia.cuptiActivityGetAttribute_v2(NULL,
                                                 GS_CUPTI_ACTIVITY_ATTR_MULTIPLE_SUBSCRIBER_STATE,
                                                 &(size_t){sizeof state}, &state) &&
         state == SHARED;
}

uint32_t gs_cuda_subscribe(void **subscriber, cupti_callback *callback) {
  if (!can_share()) return gs_nvidia.cuptiSubscribe(subscriber, callback, NULL);
  gs_nvidia.cuptiActivityRegisterCallbacks = register_callbacks;
  gs_nvidia.cuptiActivitySetAttribute = set_attribute;
  gs_nvidia.cuptiActivityRegisterTimestampCallback = register_clock;
  gs_nvidia.cuptiActivityEnable = enable;
  gs_nvidia.cuptiActivityDisable = disable;
  gs_nvidia.cuptiActivityGetNextRecord = next_record;
  gs_nvidia.cuptiActivityGetNumDroppedRecords = count_dropped;
  has_joined = is_shared_already();
  cupti_subscriber wishes = {sizeof wishes, "gpuspan", .allowMultipleSubscribers = true};
  uint32_t result = gs_nvidia.cuptiSubscribe_v2(&own, callback, NULL, &wishes);
  *subscriber = own;
  return result;
}
