// Just enough of ROCr for the sanitizers to watch the HSA back end: one GPU with one queue, whose
// packets run only when the test says. Its signals are on the heap, so a late read is caught.
#ifndef GPUSPAN_TEST_ROCR_DOUBLE_H
#define GPUSPAN_TEST_ROCR_DOUBLE_H

#include "backends/rocm/hsa/calls.h"

enum { CPU = 1, GPU, MAX_QUEUE_SIZE = 1 << 18, WORK_NS = 1000 };

// How far its clock is ahead of gs_now.
#define CLOCK_OFFSET UINT64_C(777000000000)

// Fresh tables. `amd_slots` is 48 for ROCm 5.2, 71 for 6.3, and 87 with hsa_amd_queue_create.
gs_hsa_tables *new_tables(uint32_t major, int amd_slots);

// The functions that an application reaches through the tables as they are now.
gs_hsa_functions functions_in(gs_hsa_tables *tables);

gs_hsa_signal new_signal(int64_t value);

// As a producer does: waits until the place is free, and writes the header last.
void write_packet(uint64_t index, gs_hsa_packet packet);

// What the device has been told. A producer can also move both without calling ROCr.
extern _Atomic uint64_t device_write_index, device_doorbell_end;

// The device takes the write index from a doorbell, but from memory when its queue was swapped out.
// Unless this is set, it runs only what both cover.
extern bool doorbell_is_enough;

// Runs the valid packets that the device knows of, and returns how many there were.
int run_packets(void);

// The last packet that ran.
extern gs_hsa_packet last_packet;

// Gives a signal its times and decrements it, as the device does.
void finish_work(gs_hsa_signal signal);

extern bool refuses_copies, queue_is_timed, ring_is_on_device;

// Each runs once, inside the next call that loads a signal's value or reads its times.
extern void (*_Atomic during_load)(void), (*_Atomic during_timing)(void);

#endif
