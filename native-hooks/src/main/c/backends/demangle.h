// Readable names for C++ kernels, through the C++ runtime's demangler if the process has one.
#ifndef GPUSPAN_BACKENDS_DEMANGLE_H
#define GPUSPAN_BACKENDS_DEMANGLE_H

#include "record/names.h"

// Looks the demangler up. It calls dlopen, so call it from `libraries_settled`, not from a hook.
// Without it, symbols stay as they are. It never loads libstdc++: a library that brought its own,
// newer copy would be given the system's, and fail to load.
void gs_find_demangler(void);

// The id of the symbol's demangled form, or of the symbol itself if it has none; 0 for NULL. It
// allocates only the first time that it meets one.
gs_name gs_demangled(const char *symbol);

#endif
