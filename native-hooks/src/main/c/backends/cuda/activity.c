#include "backends/cuda/activity.h"

#include "backends/cuda/buffers.h"
#include "backends/cuda/device_work.h"
#include "backends/cuda/libraries.h"
#include "backends/cuda/origins.h"
#include "backends/cuda/subscription.h"
#include "backends/polling.h"
#include "calls/trace.h"

#define WITHOUT_KERNELS "; CUDA's kernels and copies are not timed, the other layers go on"

// CUPTI_ACTIVITY_KIND_KERNEL would make the application's kernels run one at a time.
static const uint32_t KINDS[] = {
    GS_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
    GS_CUPTI_ACTIVITY_KIND_MEMCPY,
    GS_CUPTI_ACTIVITY_KIND_MEMCPY2,
    GS_CUPTI_ACTIVITY_KIND_MEMSET,
};
enum { KIND_COUNT = sizeof KINDS / sizeof *KINDS };

// From NVIDIA's release notes. 13.0 Update 1 mended a crash in flushing and a deadlock in
// disabling, and 13.4 Update 1 a use of the processor that grew without bound.
enum { CUPTI_13_0 = 130000, CUPTI_13_4_UPDATE_1 = 130401 };
#define LONG_RUN_NS (3600 * UINT64_C(1000000000))

// CUPTI takes the application's GPU memory in pieces of 3.2 MB, each for 100,000 operations, and by
// default up to 250 for each context. Once they are used up, its records have no times.
enum { DEVICE_BUFFERS = 64, MAX_UNTIMED_IN_A_ROW = 10000 };

static atomic_bool started, on, is_unwanted;
static uint64_t started_at;

// Both are only precautions, so a refusal is no failure. NVIDIA gives neither to one subscriber
// alone, and changing the second in the middle of a session is undefined.
static void set_limits(void) {
  if (gs_cuda_has_joined_another_tool()) return;
  gs_nvidia.cuptiActivitySetAttribute(GS_CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_POOL_LIMIT,
                                      &(size_t){sizeof(size_t)}, &(size_t){DEVICE_BUFFERS});
  if (gs_cupti_version < CUPTI_13_0) return;
  // CUPTI 13 would hold a buffer for each thread, and a JVM may have thousands.
  gs_nvidia.cuptiActivitySetAttribute(GS_CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER,
                                      &(size_t){sizeof(uint8_t)}, &(uint8_t){false});
}

static void disable(size_t kinds) {
  while (kinds) gs_nvidia.cuptiActivityDisable(KINDS[--kinds]);
}

uint32_t gs_cuda_start_activity(void) {
  if (gs_cupti_version == CUPTI_13_0) {
    gs_notice(
        "CUPTI 13.0 can crash or hang the application: use 13.0 Update 1 or later" WITHOUT_KERNELS);
    return 0;
  }
  set_limits();
  uint32_t result = gs_nvidia.cuptiActivityRegisterTimestampCallback(gs_now);
  if (!result) {
    result =
        gs_nvidia.cuptiActivityRegisterCallbacks(gs_cuda_lend_buffer, gs_cuda_take_buffer_back);
  }
  size_t enabled = 0;
  while (!result && enabled < KIND_COUNT) {
    result = gs_nvidia.cuptiActivityEnable(KINDS[enabled]);
    if (!result) enabled++;
  }
  if (result) disable(enabled);
  started_at = gs_now();
  started = on = !result;
  return result;
}

bool gs_cuda_activity_is_on(void) { return atomic_load_explicit(&on, memory_order_relaxed); }

// Returns whether it was this call that stopped them.
static bool stop(void) {
  if (gs_cupti_has_failed || !gs_enter_runtime()) return false;
  bool was_on = atomic_exchange(&on, false);
  if (was_on) disable(KIND_COUNT);
  gs_leave_runtime();
  return was_on;
}

void gs_cuda_stop_activity_if_due(void) {
  if (!gs_cuda_activity_is_on()) return;
  if (is_unwanted || !gs_tracing(GS_DEVICE)) {
    stop();
  } else if (gs_cuda_buffers_ran_out() && stop()) {
    gs_notice("CUPTI needs too much memory for unfinished work" WITHOUT_KERNELS);
  }
}

static uint64_t read_at;
static unsigned untimed_in_a_row;

static void write_record(const cupti_record *record) {
  untimed_in_a_row = gs_cuda_write_device_work(record, read_at) ? 0 : untimed_in_a_row + 1;
}

static void watch_long_run(uint64_t now) {
  if (!on) return;
  if (untimed_in_a_row >= MAX_UNTIMED_IN_A_ROW && !atomic_exchange(&is_unwanted, true)) {
    gs_notice("CUPTI reports work without its times" WITHOUT_KERNELS);
  }
  if (gs_cupti_version < CUPTI_13_4_UPDATE_1 && now - started_at >= LONG_RUN_NS) {
    GS_NOTICE_ONCE(
        "CUPTI before 13.4 Update 1 can use more and more processor time in a long run: if it "
        "does, use a later one, or leave out cupti=true");
  }
}

static void count_dropped(void) {
  size_t dropped = 0;
  if (gs_nvidia.cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped) == 0 && dropped) {
    gs_count_loss(GS_LOSS_RUNTIME_DROPPED, dropped);
    gs_cuda_excuse(dropped);
  }
}

void gs_cuda_collect_activity(bool last) {
  if (!started) return;
  // Neither kind of flush waits for the device. A forced one also yields unfinished buffers.
  // The last one also brings work that no call awaits any longer, so that it is counted.
  bool flushes = last || gs_cuda_work_outstanding();
  if (flushes && !gs_cupti_has_failed) {
    gs_nvidia.cuptiActivityFlushAll(last ? GS_CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  }
  uint64_t now = read_at = gs_now();
  gs_cuda_read_buffers(write_record);
  if (gs_cupti_has_failed) {
    gs_cuda_settle_due(UINT64_MAX);
    return;
  }
  if (flushes) count_dropped();
  if (last) {
    // NVIDIA does not promise that disabling leaves running work alone, and the exit must not wait.
    is_unwanted = true;
    if (gs_cuda_settle_at_exit()) stop();
    return;
  }
  watch_long_run(now);
  if (!flushes) return;
  gs_cuda_settle_due(now);
  // CUPTI holds a buffer back while any work in it is unfinished, however much else has ended.
  gs_some_command_is_unfinished(GS_CUDA, now);
}
