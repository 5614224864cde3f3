#include "calls/gpu_use.h"

#include "record/settings.h"

_Atomic uint64_t gs_call_epoch;
atomic_bool gs_has_unwatched_runtime;

bool gs_sees_all_calls(void) {
  return gs_recording && !gs_has_unwatched_runtime && (gs_tracing(GS_API) || gs_tracing(GS_DEVICE));
}

bool gs_was_absent(uint64_t epoch) { return epoch == gs_call_epoch && gs_sees_all_calls(); }
