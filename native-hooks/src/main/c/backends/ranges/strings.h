// NVTX's domains and registered strings. They have a bounded store of their own, so that no number
// of them can use up the table of kernel names. A handle is the address of its text.
#ifndef GPUSPAN_BACKENDS_RANGES_STRINGS_H
#define GPUSPAN_BACKENDS_RANGES_STRINGS_H

#include <stddef.h>

#include "calls/ranges.h"

// Equal texts get one handle. Returns NULL, as NVTX does without a tool, if there is no room.
const char *gs_register_string(const char *text);

// Returns NULL for any handle that did not come from there.
const char *gs_registered_string(const void *handle);

// Converts as much as fits to UTF-8, whatever the locale. Returns `out`, or NULL for NULL.
const char *gs_narrow(const wchar_t *text, char out[GS_MAX_RANGE_NAME + 1]);

#endif
