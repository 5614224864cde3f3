// The hash functions of all tables.
#ifndef GPUSPAN_TABLES_HASH_H
#define GPUSPAN_TABLES_HASH_H

#include <stddef.h>
#include <stdint.h>

// Fibonacci hashing: a number of `bits` bits that depends on all of the key's.
static inline size_t gs_scatter(uint64_t key, unsigned bits) {
  return key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

// The SplitMix64 finaliser: each bit of the result depends on all of the key's.
static inline uint64_t gs_mix(uint64_t key) {
  key = (key ^ key >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  key = (key ^ key >> 27) * UINT64_C(0x94d049bb133111eb);
  return key ^ key >> 31;
}

#define GS_EMPTY_HASH UINT64_C(0xcbf29ce484222325)

// FNV-1a. Start with GS_EMPTY_HASH, or continue an earlier result.
static inline uint64_t gs_hash_bytes(uint64_t hash, const void *bytes, size_t length) {
  for (const uint8_t *at = bytes; length--; at++) hash = (hash ^ *at) * UINT64_C(0x100000001b3);
  return hash;
}

#endif
