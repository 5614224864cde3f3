#include "sampling/policy.h"

#include "sampling/budgets.h"
#include "sampling/window.h"
#include "tables/handle_map.h"
#include "tables/hash.h"

#define WHOLE (UINT64_C(1) << 53)  // a ratio of 1
#define RELAXED(variable) atomic_load_explicit(&(variable), memory_order_relaxed)

enum {
  FREE_SPANS = 20000,
  MAX_GUESSED_SPANS = 60000,  // which bounds the silence after a huge trace
  LEAST_RARE_SPANS = 250,     // that a batch is charged for
  IDLE_CALLS_PER_TRACE = 40,  // that one outside a request is charged for
  RARE_AFTER_TRACES = 20,     // that were kept without the kernel
  RAREST_AFTER_TRACES = 500,
  KERNEL_BITS = 12,
};

_Atomic uint64_t gs_slow_ns;

static _Atomic gs_sample_mode mode;
static _Atomic uint64_t ratio = WHOLE;
static _Atomic int64_t interval_ns;  // of GS_RATE; 0 admits none
static gs_spent traces, spans, rare_spans;
static _Atomic int64_t free_spans = FREE_SPANS;

// What a trace will cost is guessed from the latest ones. Otherwise many large ones would be let in
// together, before the first has paid, and a long silence would follow.
static _Atomic uint64_t usual_spans, spans_since_admission;

// By a hash of the kernel, so that any number of kernels fits. Sharers merely look less rare.
static _Atomic uint32_t admitted = RARE_AFTER_TRACES, last_kept[1 << KERNEL_BITS];

static atomic_bool any_excluded;
static gs_handle_map excluded;

void gs_set_policy(gs_sample_mode wanted, double amount) {
  ratio = wanted == GS_RATIO || wanted == GS_AUTO_RATIO ? (uint64_t)(amount * WHOLE) : WHOLE;
  if (wanted == GS_RATE)
    interval_ns = amount < 1e-9 ? 0 : amount > GS_SECOND ? 1 : (int64_t)(GS_SECOND / amount + 0.5);
  traces = 0;
  mode = wanted == GS_AUTO_RATIO ? GS_AUTO : wanted;
}

gs_sample_mode gs_policy(void) { return RELAXED(mode); }

bool gs_has_free_spans(void) { return RELAXED(mode) == GS_AUTO && RELAXED(free_spans) > 0; }

static int64_t auto_interval_ns(void) {
  int64_t by_size = (int64_t)RELAXED(usual_spans) * GS_SPANS.cost_ns;
  return by_size > GS_TRACES.cost_ns ? by_size : GS_TRACES.cost_ns;
}

static bool admit_automatically(uint64_t now) {
  if (RELAXED(free_spans) <= 0 &&
      !(gs_has_budget(&spans, GS_SPANS, now) &&
        gs_spend(&traces, (gs_budget){auto_interval_ns(), GS_TRACES.burst_ns}, now, 1))) {
    return false;
  }
  uint64_t latest = atomic_exchange(&spans_since_admission, 0);
  usual_spans = (usual_spans * 3 + (latest < MAX_GUESSED_SPANS ? latest : MAX_GUESSED_SPANS)) / 4;
  return true;
}

static bool admit_by_rate(uint64_t now) {
  int64_t interval = RELAXED(interval_ns);
  return interval &&
         gs_spend(&traces, (gs_budget){interval, interval < GS_SECOND ? GS_SECOND - interval : 0},
                  now, 1);
}

bool gs_admit(uint64_t now, uint64_t seed) {
  return gs_mix(seed ^ now) >> 11 < RELAXED(ratio) && gs_admit_request(now);
}

bool gs_admit_request(uint64_t now) {
  gs_sample_mode policy = RELAXED(mode);
  if (policy != GS_AUTO && policy != GS_RATE) return policy != GS_OFF;
  if (!(policy == GS_AUTO ? admit_automatically(now) : admit_by_rate(now))) return false;
  admitted++;
  return true;
}

void gs_refund(void) {
  if (mode == GS_RATE) traces -= interval_ns;
  if (mode == GS_AUTO && free_spans <= 0) traces -= auto_interval_ns();
  if (mode == GS_RATE || mode == GS_AUTO) admitted--;
}

void gs_charge(uint64_t now, uint64_t count, bool rare) {
  if (rare) {
    if (count > LEAST_RARE_SPANS) gs_owe(&rare_spans, GS_RARE_SPANS, now, count - LEAST_RARE_SPANS);
  } else if (RELAXED(mode) == GS_AUTO) {
    spans_since_admission += count;
    if (free_spans <= 0 || atomic_fetch_sub(&free_spans, count) <= 0) {
      gs_owe(&spans, GS_SPANS, now, count);
    }
  }
}

bool gs_admit_failure(uint64_t now) {
  static gs_spent failures;
  return gs_spend(&failures, GS_FAILED_BATCHES, now, 1);
}

bool gs_admit_idle_call(uint64_t now, bool in_request) {
  static gs_spent idle[2];
  gs_sample_mode policy = RELAXED(mode);
  return (policy != GS_AUTO && policy != GS_RATE) || gs_is_in_window(now) ||
         gs_spend(&idle[in_request], GS_IDLE_CALLS, now, in_request ? 1 : IDLE_CALLS_PER_TRACE);
}

bool gs_admit_rare(uint64_t now, gs_name kernel, bool in_request) {
  gs_sample_mode policy = RELAXED(mode);
  if (policy != GS_AUTO && (policy != GS_RATE || !RELAXED(interval_ns))) return false;
  int32_t missed = RELAXED(admitted) - RELAXED(last_kept[gs_scatter(kernel, KERNEL_BITS)]);
  if (missed < RARE_AFTER_TRACES) return false;
  if (!in_request && RELAXED(ratio) != WHOLE) return false;  // it may be the dice that left it out
  // Among many hot kernels, some always look rare and take each allowance as it comes. So the
  // longer one has been missing, the further ahead it may spend.
  if (missed > RAREST_AFTER_TRACES) missed = RAREST_AFTER_TRACES;
  gs_budget budget = GS_RARE_SPANS;
  budget.burst_ns += (missed - RARE_AFTER_TRACES) * (GS_SECOND / 100);
  return gs_spend(&rare_spans, budget, now, LEAST_RARE_SPANS);
}

void gs_note_kept_kernel(gs_name kernel) {
  _Atomic uint32_t *last = &last_kept[gs_scatter(kernel, KERNEL_BITS)];
  uint32_t now = RELAXED(admitted);
  if (RELAXED(*last) != now) atomic_store_explicit(last, now, memory_order_relaxed);
}

static const void *key_of(gs_name kernel) { return (const void *)((uintptr_t)kernel << 2); }

void gs_exclude_kernel(gs_name kernel) {
  gs_handle_put(&excluded, key_of(kernel), 1);
  any_excluded = true;
}

bool gs_is_excluded(gs_name kernel) {
  return RELAXED(any_excluded) && gs_handle_get(&excluded, key_of(kernel));
}
