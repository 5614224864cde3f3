// The settings that the life cycle sets and the hooks obey, and the hooks' one signal back to it.
#ifndef GPUSPAN_RECORD_SETTINGS_H
#define GPUSPAN_RECORD_SETTINGS_H

#include <stdatomic.h>
#include <stdbool.h>

#include "record/record.h"

// Bit (1 << gs_layer) for each layer wanted; 0 before the start and after the stop.
extern _Atomic unsigned gs_layers;

// Whether the user wants this layer and tracing has not stopped. Api calls are recorded whenever
// any native layer is on, because the others hang beneath them; ask before doing optional work.
static inline bool gs_tracing(gs_layer layer) {
  return atomic_load_explicit(&gs_layers, memory_order_relaxed) >> layer & 1;
}

// Whether new outermost calls are recorded. They are not once the exit has begun.
extern atomic_bool gs_recording;

// Whether this is a forked child, which is never traced; see interpose/detours.h.
extern bool gs_forked;

// Whether metrics or the summary want the times of all device work, kept or not.
extern atomic_bool gs_times_everything;

// Whether anything reads the profile.
extern atomic_bool gs_profiles;

// Whether stalls are reported, which needs to see the end of a few commands a second.
extern atomic_bool gs_watches_stalls;

// The option `emit-ranges`, which each Java call asks about. It is set before the first.
extern bool gs_emits_ranges;

// `options` lists the opt-in names, each between commas. Call it once.
bool gs_settings_start(const char *options);

// Whether the agent was given `name=true`, for a back end that is opt-in.
bool gs_option_enabled(const char *name);

// Tells the agent that the application uses a GPU, so that it starts its pipeline. Binding a
// provider or a first call does this by itself. Returns true the first time.
bool gs_wake(void);

// Runs within the first gs_wake. Any other waits for it.
extern void (*_Atomic gs_on_first_use)(void);

// Blocks until gs_wake is called.
void gs_await_wake(void);

#endif
