// Keeps the JVM's signal handlers in place.
#ifndef GPUSPAN_INTERPOSE_SIGNALS_H
#define GPUSPAN_INTERPOSE_SIGNALS_H

#include "interpose/library.h"

// Stops a compiler library from replacing a signal handler that the JVM needs.
void gs_protect_signals(const gs_library *library);

#endif
