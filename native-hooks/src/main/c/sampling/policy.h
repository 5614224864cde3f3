// Decides what is kept; see docs/sampling.md. Refusing costs a few loads and no lock.
#ifndef GPUSPAN_SAMPLING_POLICY_H
#define GPUSPAN_SAMPLING_POLICY_H

#include <stdbool.h>

#include "record/names.h"

// In the order of SampleMode.java.
typedef enum { GS_AUTO, GS_ALL, GS_OFF, GS_RATIO, GS_RATE, GS_AUTO_RATIO } gs_sample_mode;

// `amount` is the share for the two ratios, and traces a second for GS_RATE. GS_AUTO_RATIO is
// GS_AUTO for that share of the work outside requests, and gs_policy() gives it as GS_AUTO.
void gs_set_policy(gs_sample_mode mode, double amount);
gs_sample_mode gs_policy(void);

// Whether GS_AUTO is still keeping everything, as it does at first.
bool gs_has_free_spans(void);

// Work that takes this long is kept. 0 is off.
extern _Atomic uint64_t gs_slow_ns;

static inline bool gs_is_slow(uint64_t ns) {
  return atomic_load_explicit(&gs_slow_ns, memory_order_relaxed) - 1 < ns;
}

// Whether the policy keeps one more trace of its own. `seed` differs from trace to trace.
bool gs_admit(uint64_t now, uint64_t seed);

// The same for a request, for which the application has thrown the dice.
bool gs_admit_request(uint64_t now);

// Gives the allowance back, for a trace that turned out to hold nothing that is wanted.
void gs_refund(void);

// Pays for the spans of a batch that was admitted, or that was kept for a rare kernel.
void gs_charge(uint64_t now, uint64_t spans, bool rare);

// Whether one more batch may be kept for a failure.
bool gs_admit_failure(uint64_t now);

// Whether a library's call that made no GPU call may go on to be sampled like one that did.
bool gs_admit_idle_call(uint64_t now, bool in_request);

// Whether a batch that the limit left out is to be kept, because this kernel has long been missing.
bool gs_admit_rare(uint64_t now, gs_name kernel, bool in_request);

void gs_note_kept_kernel(gs_name kernel);

// The drain thread names each kernel that `include` or `exclude` leaves out, when it first sees it.
void gs_exclude_kernel(gs_name kernel);
bool gs_is_excluded(gs_name kernel);

#endif
