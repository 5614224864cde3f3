// Replacements for `ioctl` in GPU libraries.
#ifndef GPUSPAN_DRIVER_IOCTL_H
#define GPUSPAN_DRIVER_IOCTL_H

#include <stdbool.h>

// The traits of a call in ioctls.def and hsakmt.def.
enum {
  GS_IDLES = 1,   // a wait, a wake-up or a clock reading: outside any call it is only counted
  GS_PROBES = 2,  // tried in case the driver has it, so a refusal is no error
  GS_ASKS = 4,    // NVIDIA's status in its argument is as often an answer as a failure
};

// Counts a call, and returns true, if it is to have no span: the application did not cause it, and
// it either idles or serves the drain thread.
bool gs_count_as_background(unsigned traits);

int gs_traced_ioctl(int descriptor, unsigned long request, void *argument);

// For a library that also serves graphics, whose ioctls count only inside a traced call.
int gs_traced_ioctl_in_call(int descriptor, unsigned long request, void *argument);

#endif
