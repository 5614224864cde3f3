// The library's life cycle and its reading side. NativeSource.java calls the exported functions
// through JNA, from one thread; C tests call them directly.
#ifndef GPUSPAN_LIFECYCLE_COLLECT_H
#define GPUSPAN_LIFECYCLE_COLLECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GS_EXPORT __attribute__((visibility("default")))

// Reserves the rings' memory and installs the hooks. `layers` has bit (1 << gs_layer) for each
// layer wanted, and `options` lists the opt-in names, each between commas. Call it once.
bool gs_start(unsigned layers, size_t ring_bytes, const char *options);

// Lets each back end collect finished device work.
GS_EXPORT void gpuspan_poll(int last);

// Moves the records written before `until` into `out`, each after all that caused it. Returns the
// number of words filled, which is 0 once none is left. `out` must hold the largest record.
GS_EXPORT int gpuspan_drain(uint64_t *out, int capacity_words, uint64_t until);

// Whether the thread with this OS id is inside a call, whose record is still to come.
GS_EXPORT int gpuspan_busy(uint64_t lane);

// Makes every hook pass its call straight through from now on.
GS_EXPORT void gpuspan_stop(void);

GS_EXPORT const char *gpuspan_name(uint32_t id);
GS_EXPORT const char *gpuspan_field_attribute(int key);
GS_EXPORT int gpuspan_field_type(int key);

// NULL past the last reason.
GS_EXPORT const char *gpuspan_loss_label(int reason);
GS_EXPORT uint64_t gpuspan_loss_total(int reason);

#endif
