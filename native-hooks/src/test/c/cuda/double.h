// A test double of NVIDIA's driver and of CUPTI, compiled from their real headers. It behaves as
// those headers describe, with two identical simulated devices, and proves nothing about a real
// GPU.
//
//   CUDA_DOUBLE_CUPTI_VERSION   what cuptiGetVersion answers
//   CUDA_DOUBLE_TAKEN           if set, another profiler has subscribed
//   CUDA_DOUBLE_SHARES          if set, both are of 13.4, and serve only tools that share CUPTI
//   CUDA_DOUBLE_JOINS           if set too, such a tool is tracing already
//   CUDA_DOUBLE_SKEW_NS         the error of CUPTI's mapping of device time to host time
//   CUDA_DOUBLE_OWN_IDS         if set, a driver call inside a runtime call has an id of its own
//   CUDA_DOUBLE_FIRST_ID        the first correlation id
//   CUDA_DOUBLE_SMALL_BUFFERS   if set, each record takes a buffer of its own
//   CUDA_DOUBLE_MIG             if set, the devices are two instances of one partitioned GPU
//   CUDA_DOUBLE_REFUSES         the name of an event function that fails
//   CUDA_DOUBLE_INIT            `crash` or `hang`: what cuInit does
#ifndef GPUSPAN_TEST_CUDA_DOUBLE_H
#define GPUSPAN_TEST_CUDA_DOUBLE_H

#include <cupti.h>
#include <time.h>

typedef struct {
  CUpti_ActivityKind kind;
  const char *kernel;
  unsigned grid[3], block[3], shared_bytes;
  CUpti_ActivityMemcpyKind copy_kind;
  size_t bytes;
  uint64_t duration, start;  // on CLOCK_MONOTONIC
  uint32_t correlation, device, stream;
} double_work;

// How the driver tells CUPTI what happens.
typedef struct {
  void (*callback)(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data);
  void (*enqueued)(const double_work *work);
} double_tool;

void double_attach(const double_tool *tool);

// What the double's CUPTI can tell a test.
typedef struct {
  size_t enabled_kinds, enabled_callbacks, most_buffers_held, device_buffer_limit;
} double_state;

double_state double_cupti_state(void);

struct CUctx_st {
  uint32_t device;
  _Atomic int references;
  _Atomic unsigned long long id;  // changes when it ends
};

// What the double's driver can tell a test.
int double_live_events(void);
int double_live_streams(void);

// From now on the device's clock is ahead by this much, and a non-blocking stream's events are
// late.
void double_drift(uint64_t nanoseconds);

enum {
  DOUBLE_DEVICES = 2,
  DOUBLE_STREAM_ID = 7,
  DOUBLE_REGISTERS = 12,
  DOUBLE_STATIC_SHARED_BYTES = 128
};

static inline uint64_t double_time(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

#endif
