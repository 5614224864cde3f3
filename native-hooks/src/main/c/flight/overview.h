// Keeps the recorder's gs_overview up to date.
#ifndef GPUSPAN_FLIGHT_OVERVIEW_H
#define GPUSPAN_FLIGHT_OVERVIEW_H

#include "flight/format.h"

// For any thread. It does not touch the file, which someone may have cut short.
void gs_set_overview(const char *text, size_t length);

// Writes that text, if it is new, and the rate of launches. `launches` is the header's.
void gs_write_overview(gs_overview *overview, uint64_t launches, uint64_t now);

#endif
