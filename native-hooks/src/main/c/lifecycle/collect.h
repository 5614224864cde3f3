// The library's life cycle, and the drain thread's round of work. jvm/ calls these; so do C tests.
#ifndef GPUSPAN_LIFECYCLE_COLLECT_H
#define GPUSPAN_LIFECYCLE_COLLECT_H

#include <stdbool.h>
#include <stddef.h>

// Reserves the records' memory and installs the hooks. `layers` has bit (1 << gs_layer) for each
// layer wanted, and `options` lists the opt-in names, each between commas. Call it once.
bool gs_start(unsigned layers, size_t buffer_bytes, const char *options);

// Lets each back end collect finished device work, and closes the batches of quiet threads.
void gs_collect(void);

// Begins the exit: no further call is recorded, and each batch is closed once its thread is out of
// its call. Returns whether that has happened to all, and their device work has come.
bool gs_wind_down(void);

// Collects for the last time, and stops waiting for device work.
void gs_collect_last(void);

// Makes every hook pass its call straight through from now on.
void gs_stop(void);

// See interpose/detours.h. Call it once, before gs_start.
bool gs_stop_in_forked_children(void);

#endif
