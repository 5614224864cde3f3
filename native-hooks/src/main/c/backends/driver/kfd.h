// Reads the arguments of ioctls on /dev/kfd.
#ifndef GPUSPAN_DRIVER_KFD_H
#define GPUSPAN_DRIVER_KFD_H

#include <stdbool.h>

#include "record/record.h"

// Returns the size of the memory that the ioctl is about to free, or 0. It is forgotten now,
// because another thread may be given the same handle as soon as the ioctl has run.
uint64_t gs_kfd_before(uint32_t request, const void *argument);

void gs_kfd_describe(gs_record *record, uint32_t request, const void *argument, bool succeeded,
                     uint64_t freed);

// The packet counters of a hardware queue.
typedef struct {
  const uint64_t *written, *read;
} gs_kfd_counters;

// Sees every ioctl that succeeded, whether or not the driver layer is traced.
void gs_kfd_note_queue(uint32_t request, const void *argument);

// The counters of the last AQL queue that this thread created since it last asked, or NULLs.
gs_kfd_counters gs_kfd_take_new_queue(void);

#endif
