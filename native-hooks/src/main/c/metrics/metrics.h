// Totals over every operation, counted where it happens. No queue is on the way, so no load can
// make them inexact. MetricPoint.java mirrors gs_point.
#ifndef GPUSPAN_METRICS_METRICS_H
#define GPUSPAN_METRICS_METRICS_H

#include "record/record.h"

typedef enum {
  GS_KERNEL_DURATION,
  GS_COPY_DURATION,
  GS_COPY_SIZE,
  GS_WAIT_DURATION,
  GS_ERRORS,  // only counted, in the first bucket
  GS_BLOCKED,
  GS_BUILD_DURATION,
  GS_METHOD_DURATION,
  GS_CONTENTION,
  GS_BUSY,       // only its sum means anything
  GS_ALLOCATED,  // only a sum
} gs_metric;

// A metric's series beyond the limit share one more, which has `overflow` set.
enum {
  GS_SERIES_LIMIT = 500,
  GS_BUCKETS = 25,
  GS_MAX_POINTS = GS_ALLOCATED * (GS_SERIES_LIMIT + 1) + GS_MAX_APIS,
};

typedef struct {
  uint64_t sum_low, sum_high, min, max, buckets[GS_BUCKETS];
} gs_distribution;

typedef struct {
  uint64_t metric, overflow, api;
  uint64_t subject,
      device;  // string ids: the kernel, direction, error or method, and the device's identity
  gs_distribution values;
} gs_point;

// Counts a device record; or an api call's copy, if there is no device layer. See contention.h.
void gs_count_work(const gs_record *record, uint16_t party);

// Counts the time of a call that waited or built.
void gs_count_call(const gs_record *record);

// Counts the time of a library's Java method.
void gs_count_method(const gs_record *record);

void gs_count_error(gs_api api, gs_name error);

// Feeds gpu.memory.allocated.
void gs_memory_changed(gs_api api, int64_t bytes);

// Fills `points`, which has room for GS_MAX_POINTS, and returns how many there are.
size_t gs_read_metrics(gs_point *points);

// Has histograms counted in the buckets of metrics/exponential.h too. Call it before any counting.
void gs_count_exponentially(void);

// Returns the exponential buckets that go with the last gs_read_metrics, and sets their length in
// words. Each point but GS_ALLOCATED's has its first bucket's index, a number of buckets, and their
// counts. The length is 0 unless they are being counted.
const uint64_t *gs_exponential_counts(size_t *words);

#endif
