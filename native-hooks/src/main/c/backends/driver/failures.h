// How a system call's failure appears in its span.
#ifndef GPUSPAN_DRIVER_FAILURES_H
#define GPUSPAN_DRIVER_FAILURES_H

#include <stdbool.h>

#include "record/record.h"

// Adds the errno. An `expected` failure is no error, because errors are exempt from sampling.
void gs_put_errno(gs_record *record, int error, bool expected);

// Says, once in the process, how to get access to a device node.
void gs_advise_on_access(const char *path, int error);

#endif
