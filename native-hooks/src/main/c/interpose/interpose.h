// Puts the back ends' wrappers between GPU libraries and their callers.
#ifndef GPUSPAN_INTERPOSE_INTERPOSE_H
#define GPUSPAN_INTERPOSE_INTERPOSE_H

#include "interpose/backend.h"

// Hooks the libraries loaded so far, and through them all later ones. The list ends with NULL.
void gs_interpose_start(const gs_backend *const *backends);

// Hooks the libraries loaded since. Any library's call of dlsym does this by itself.
void gs_interpose(void);

#endif
