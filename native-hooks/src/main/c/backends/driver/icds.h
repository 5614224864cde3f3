// Which OpenCL implementations the loader brought in.
#ifndef GPUSPAN_DRIVER_ICDS_H
#define GPUSPAN_DRIVER_ICDS_H

#include "interpose/library.h"

// Returns whether the library is an ICD, and notes it if so.
bool gs_note_icd(const gs_library *library);

// Writes a span for each ICD that has none yet.
void gs_write_new_icds(void);

#endif
