// The buckets of OpenTelemetry's exponential histograms, at scale 3. Bucket i holds the values
// above 2^(i/8), up to and with 2^((i+1)/8). ExponentialCounts.java has the same scale.
#ifndef GPUSPAN_METRICS_EXPONENTIAL_H
#define GPUSPAN_METRICS_EXPONENTIAL_H

#include <stdint.h>
#include <string.h>

// They reach from a nanosecond, in seconds, to 2^64 bytes.
enum {
  GS_FIRST_EXPONENTIAL = -240,
  GS_EXPONENTIAL_BUCKETS = 512 - GS_FIRST_EXPONENTIAL,
};

// For a value above 0. It goes by the bits, since a logarithm is slower and errs at the bounds.
static inline int gs_exponential_bucket(double value) {
  // The fractions of 2^(1/8) to 2^(7/8), rounded down.
  static const uint64_t BOUNDS[] = {0x172b83c7d517a, 0x306fe0a31b715, 0x4bfdad5362a27,
                                    0x6a09e667f3bcc, 0x8ace5422aa0db, 0xae89f995ad3ad,
                                    0xd5818dcfba487};
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  bits--;  // a bound belongs to the bucket below it
  uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);
  int step = 4 * (fraction >= BOUNDS[3]);
  step += 2 * (fraction >= BOUNDS[step + 1]);
  step += fraction >= BOUNDS[step];
  return ((int)(bits >> 52) - 1023) * 8 + step;
}

#endif
