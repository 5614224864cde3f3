// The copy engine. Its packets are of 32-bit words, and its pointers count bytes.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "standin.h"

// The operation and, above it, the sub-operation.
enum { NOP = 0, COPY = 1, FENCE = 5, TRAP = 6, POLL = 8, ATOMIC_ADD = 10, TIMESTAMP = 0x20d };

static uint64_t number_at(const uint32_t *words) { return words[0] | (uint64_t)words[1] << 32; }

static void *address_at(const uint32_t *words) { return host_address(number_at(words)); }

// Returns the packet's length in words, or 0 while it must wait.
static int run(const uint32_t *words) {
  switch (words[0] & 0xffff) {
    case NOP:
      return 1;
    case COPY: {
      uint32_t bytes = (words[1] & 0x3fffffff) + 1;
      log_line("copy %u\n", bytes);
      memmove(address_at(words + 5), address_at(words + 3), bytes);
      return 7;
    }
    case FENCE:
      STORE((uint32_t *)address_at(words + 1), words[3]);
      return 4;
    case TRAP:
      if (words[1]) set_event(words[1] & 0xfffffff);
      return 2;
    case POLL: {
      bool of_memory = words[0] >> 31;
      bool met = !of_memory || (LOAD((uint32_t *)address_at(words + 1)) & words[4]) == words[3];
      return met ? 6 : 0;
    }
    case ATOMIC_ADD:
      __atomic_fetch_add((uint64_t *)address_at(words + 1), number_at(words + 3), __ATOMIC_ACQ_REL);
      return 8;
    case TIMESTAMP:
      STORE((uint64_t *)address_at(words + 1), gpu_ticks());
      return 3;
    default:
      fprintf(stderr, "kfd-standin: SDMA packet %#x is not modelled\n", words[0]);
      abort();
  }
}

bool run_sdma_packet(queue *q, uint64_t position) {
  int words = run((const uint32_t *)(q->ring + position % q->ring_bytes));
  if (words) STORE(q->read, position + words * 4);
  return words;
}
