// Waits, doorbells, and the calls after which a borrowed signal no longer holds its work's times.
#include "backends/driver/threads.h"
#include "backends/rocm/hsa/calls.h"
#include "backends/rocm/hsa/completion.h"
#include "backends/rocm/hsa/queues.h"

int gs_traced_hsa_signal_destroy(gs_hsa_signal signal) {
  gs_hsa_give_back(signal);
  return gs_rocr.hsa_signal_destroy(signal);
}

#define DEFINE_STORE(name)                                     \
  void gs_traced_##name(gs_hsa_signal signal, int64_t value) { \
    if (gs_hsa_ring_doorbell(signal, value)) return;           \
    gs_hsa_give_back(signal);                                  \
    gs_rocr.name(signal, value);                               \
  }
DEFINE_STORE(hsa_signal_store_relaxed)
DEFINE_STORE(hsa_signal_store_screlease)
DEFINE_STORE(hsa_signal_silent_store_relaxed)
DEFINE_STORE(hsa_signal_silent_store_screlease)

static bool begin_wait(gs_call *call, gs_function function) {
  bool outermost = !gs_current_call() && !gs_current_origin(GS_SYNC);
  if (outermost && gs_this_thread_owner() != GS_APPLICATION_THREAD) {
    gs_count_loss(GS_LOSS_BACKGROUND_WAIT, 1);
    return false;
  }
  gs_begin_function(call, GS_API, function);
  // Within another call, that one knows whether the wait ends the batch. In an upload it does not.
  if (outermost) call->record.flags |= GS_SYNCHRONISES;
  return true;
}

#define DEFINE_WAIT(result, name, parameters, arguments)         \
  result gs_traced_##name parameters {                           \
    gs_call call;                                                \
    bool traced = begin_wait(&call, GS_FUNCTION(GS_HSA, #name)); \
    result outcome = gs_rocr.name arguments;                     \
    if (traced) gs_end(&call);                                   \
    gs_hsa_after_wait();                                         \
    return outcome;                                              \
  }
DEFINE_WAIT(int64_t, hsa_signal_wait_relaxed,
            (gs_hsa_signal signal, int condition, int64_t value, uint64_t timeout, int state),
            (signal, condition, value, timeout, state))
DEFINE_WAIT(int64_t, hsa_signal_wait_scacquire,
            (gs_hsa_signal signal, int condition, int64_t value, uint64_t timeout, int state),
            (signal, condition, value, timeout, state))
DEFINE_WAIT(uint32_t, hsa_amd_signal_wait_any,
            (uint32_t count, void *signals, void *conditions, void *values, uint64_t timeout,
             int state, void *out),
            (count, signals, conditions, values, timeout, state, out))
