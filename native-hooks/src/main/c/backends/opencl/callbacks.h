// An application that learns of its commands' ends by callbacks never waits or polls. So the latest
// event of each queue that has a callback is polled for it, for the watch for stalls.
#ifndef GPUSPAN_OPENCL_CALLBACKS_H
#define GPUSPAN_OPENCL_CALLBACKS_H

#include <stdbool.h>

// For one thread at a time. The `last` time, it lets go of all events.
void gs_cl_poll_callbacks(bool last);

#endif
