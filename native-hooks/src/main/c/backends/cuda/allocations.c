#include "backends/cuda/allocations.h"

#include "record/loss.h"
#include "tables/slots.h"

static gs_slots slots;
static struct {
  uint64_t bytes;
  const void *_Atomic context;
} live[GS_SLOTS];

bool gs_cuda_remember_allocation(gs_cuda_allocation allocation) {
  int slot = gs_slot_claim(&slots, allocation.address);
  if (slot < 0) {
    GS_NOTICE_ONCE("too many live CUDA allocations; gpu.memory.allocated leaves some out");
    return false;
  }
  live[slot].bytes = allocation.bytes;
  atomic_store_explicit(&live[slot].context, allocation.context, memory_order_relaxed);
  gs_slot_file(&slots, slot, allocation.address);
  return true;
}

gs_cuda_allocation gs_cuda_forget_allocation(uint64_t address) {
  int slot = gs_slot_take(&slots, address);
  if (slot < 0) return (gs_cuda_allocation){0};
  gs_cuda_allocation allocation = {address, live[slot].bytes, live[slot].context};
  gs_slot_file(&slots, slot, GS_SLOT_FREE);
  return allocation;
}

uint64_t gs_cuda_forget_context(const void *context) {
  uint64_t bytes = 0;
  for (int slot = 0; context && slot < GS_SLOTS; slot++) {
    uint64_t address = gs_slot_key(&slots, slot);
    if (address && live[slot].context == context) bytes += gs_cuda_forget_allocation(address).bytes;
  }
  return bytes;
}
