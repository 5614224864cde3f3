#include "backends/cuda/events.h"

#include "backends/cuda/errors.h"
#include "backends/cuda/libraries.h"
#include "calls/trace.h"
#include "tables/lock.h"

// The driver gives milliseconds as a float, which over a second is still good to 0.1 µs.
enum { ANCHOR_LIFE_NS = 1000 * 1000 * 1000, PROMPT_NS = 200 * 1000 };

static struct pool {
  gs_brief_lock lock;
  uint32_t life, made, spare_count;
  void *spares[GS_CUDA_MAX_EVENTS];
} pools[GS_CUDA_MAX_CONTEXTS];

// An event in an idle stream completes as soon as it is recorded, so it anchors the two clocks.
static struct clock {
  uint32_t life;
  void *stream, *anchor, *next;
  uint64_t anchor_at, next_at;  // 0 while there is none
  bool was_prompt;
} clocks[GS_CUDA_MAX_CONTEXTS];

static atomic_bool has_failed;

#define IS_THERE(name, parameters) &&gs_nvidia.name
bool gs_cuda_events_work(void) { return !has_failed GS_CUDA_TIMING_FUNCTIONS(IS_THERE); }

// A kernel's fault is an error of the 700s in every later call. A stream may be invalid or another
// context's, and the driver may be shutting down.
static bool is_expected(uint32_t result) {
  return result / 100 == 7 || result == GS_CUDA_ERROR_NOT_READY ||
         result == GS_CUDA_ERROR_ECC_UNCORRECTABLE || result == GS_CUDA_ERROR_INVALID_HANDLE ||
         result == GS_CUDA_ERROR_DEINITIALIZED;
}

bool gs_cuda_succeeded(const char *function, uint32_t result) {
  if (result && !is_expected(result) && !atomic_exchange(&has_failed, true)) {
    const char *error = gs_name_text(gs_cuda_error(GS_CUPTI_CB_DOMAIN_DRIVER_API, result));
    gs_notice("CUDA's kernels and copies are no longer timed: %s has failed with %s", function,
              error ? error : "an error");
  }
  return !result;
}

// Calls the driver, and gives its result.
#define ASK(function, ...)                              \
  __extension__({                                       \
    uint32_t result_ = gs_nvidia.function(__VA_ARGS__); \
    gs_cuda_succeeded(#function, result_);              \
    result_;                                            \
  })

static uint32_t take(gs_cuda_context *context, uint32_t life, void **event) {
  struct pool *pool = &pools[context->index];
  gs_lock(&pool->lock);
  if (context->life != life) {
    gs_unlock(&pool->lock);
    return GS_CUDA_ERROR_DEINITIALIZED;
  }
  if (pool->life != life) {
    pool->life = life;
    pool->made = pool->spare_count = 0;
  }
  *event = pool->spare_count ? pool->spares[--pool->spare_count] : NULL;
  bool may_make = !*event && pool->made < GS_CUDA_MAX_EVENTS;
  pool->made += may_make;
  gs_unlock(&pool->lock);
  return *event ? 0 : may_make ? ASK(cuEventCreate, event, 0) : GS_CUDA_NO_EVENT_LEFT;
}

bool gs_cuda_events_run_low(const gs_cuda_context *context) {
  struct pool *pool = &pools[context->index];
  gs_lock(&pool->lock);
  bool is_low = pool->made - pool->spare_count > GS_CUDA_MAX_EVENTS / 2;
  gs_unlock(&pool->lock);
  return is_low;
}

void gs_cuda_return_event(gs_cuda_context *context, uint32_t life, void *event) {
  struct pool *pool = &pools[context->index];
  gs_lock(&pool->lock);
  if (event && pool->life == life && pool->spare_count < pool->made) {
    pool->spares[pool->spare_count++] = event;
  }
  gs_unlock(&pool->lock);
}

uint32_t gs_cuda_record(gs_cuda_context *context, uint32_t life, void *stream, void **event) {
  uint32_t result = take(context, life, event);
  if (!result && (result = ASK(cuEventRecord, *event, stream))) {
    gs_cuda_return_event(context, life, *event);
  }
  if (result) *event = NULL;
  return result;
}

static void *take_spare(struct pool *pool, uint32_t life) {
  gs_lock(&pool->lock);
  void *event = pool->life == life && pool->spare_count ? pool->spares[--pool->spare_count] : NULL;
  gs_unlock(&pool->lock);
  return event;
}

void gs_cuda_destroy_events(const gs_cuda_context *context, uint32_t life) {
  if (!gs_nvidia.cuEventDestroy_v2 || !gs_nvidia.cuStreamDestroy_v2) return;
  for (void *event; (event = take_spare(&pools[context->index], life));) {
    gs_nvidia.cuEventDestroy_v2(event);
  }
  struct clock *clock = &clocks[context->index];
  if (clock->life != life) return;
  if (clock->anchor) gs_nvidia.cuEventDestroy_v2(clock->anchor);
  if (clock->next) gs_nvidia.cuEventDestroy_v2(clock->next);
  if (clock->stream) gs_nvidia.cuStreamDestroy_v2(clock->stream);
  *clock = (struct clock){0};
}

static uint32_t record_anchor(struct clock *clock) {
  uint32_t result =
      clock->stream ? 0 : ASK(cuStreamCreate, &clock->stream, GS_CU_STREAM_NON_BLOCKING);
  if (!result && !clock->next) result = ASK(cuEventCreate, &clock->next, 0);
  uint64_t now = gs_now();
  if (!result && !(result = ASK(cuEventRecord, clock->next, clock->stream))) clock->next_at = now;
  return result;
}

uint32_t gs_cuda_compare_clocks(gs_cuda_context *context) {
  struct clock *clock = &clocks[context->index];
  if (clock->life != context->life) *clock = (struct clock){.life = context->life};
  if (clock->anchor_at && gs_now() - clock->anchor_at < ANCHOR_LIFE_NS) return 0;
  uint32_t result = clock->next_at ? 0 : record_anchor(clock);
  if (result) return result;
  do result = ASK(cuEventQuery, clock->next);
  while (result == GS_CUDA_ERROR_NOT_READY && gs_now() - clock->next_at < PROMPT_NS);
  if (result) return clock->anchor_at && result == GS_CUDA_ERROR_NOT_READY ? 0 : result;
  void *old = clock->anchor;
  clock->anchor = clock->next;
  clock->anchor_at = clock->next_at;
  clock->was_prompt = gs_now() - clock->next_at < PROMPT_NS;
  clock->next = old;
  clock->next_at = 0;
  return 0;
}

bool gs_cuda_read_times(gs_cuda_context *context, void *first, void *second, uint64_t not_before,
                        gs_cuda_times *times) {
  const struct clock *clock = &clocks[context->index];
  float offset_ms, duration_ms;
  if (ASK(cuEventElapsedTime, &offset_ms, clock->anchor, first) ||
      ASK(cuEventElapsedTime, &duration_ms, first, second) || !(duration_ms >= 0)) {
    return false;
  }
  // The anchor completed a little after its time, so this errs on the early side.
  int64_t start = (int64_t)clock->anchor_at + (int64_t)(offset_ms * 1e6);
  times->duration = (uint64_t)(duration_ms * 1e6 + 0.5);
  // An old anchor serves while the next is late, and since then the clocks have drifted apart.
  uint64_t now = gs_now();
  if (start > (int64_t)(now - times->duration)) start = (int64_t)(now - times->duration);
  times->start = start > (int64_t)not_before ? (uint64_t)start : not_before;
  times->is_start_exact =
      clock->was_prompt && now - clock->anchor_at < 2 * (uint64_t)ANCHOR_LIFE_NS;
  return true;
}
