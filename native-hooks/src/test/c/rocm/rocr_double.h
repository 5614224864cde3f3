// Just enough of ROCr for the sanitizers to watch the HSA back end: one GPU with one queue, whose
// packets run only when the test says. Its signals are on the heap, so a late read is caught.
#ifndef GPUSPAN_TEST_ROCR_DOUBLE_H
#define GPUSPAN_TEST_ROCR_DOUBLE_H

#include "backends/rocm/hsa/calls.h"

enum { CPU = 1, GPU, QUEUE_SIZE = 1 << 16, WORK_NS = 1000 };

// How far its clock is ahead of gs_now.
#define CLOCK_OFFSET UINT64_C(777000000000)

// Fresh tables. `amd_slots` is 48 for ROCm 5.2, and 71 for 6.3.
gs_hsa_tables *new_tables(uint32_t major, int amd_slots);

// The functions that an application reaches through the tables as they are now.
gs_hsa_functions functions_in(gs_hsa_tables *tables);

gs_hsa_signal new_signal(int64_t value);

// Shows the tool every packet written so far, as ringing the doorbell does.
void write_packet(uint64_t index, gs_hsa_packet packet);
void ring_doorbell(void);

// The completion signal of the last packet, as the device got it.
gs_hsa_signal last_submitted_signal(void);

// Runs the submitted packets and returns how many there were.
int run_packets(void);

// Gives a signal its times and decrements it, as the device does.
void finish_work(gs_hsa_signal signal);

extern bool refuses_copies, queue_is_intercepted;

// Each runs once, inside the next call that loads a signal's value or reads its times.
extern void (*_Atomic during_load)(void), (*_Atomic during_timing)(void);

#endif
