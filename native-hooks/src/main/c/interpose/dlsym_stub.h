// What other libraries call in place of dlsym.
#ifndef GPUSPAN_INTERPOSE_DLSYM_STUB_H
#define GPUSPAN_INTERPOSE_DLSYM_STUB_H

// Returns what gs_before_dlsym does unless that is NULL; then it jumps to dlsym, which therefore
// sees the original caller. RTLD_NEXT and RTLD_DEFAULT depend on that, and C cannot promise a jump.
void *gs_dlsym_stub(void *handle, const char *name);

void *gs_before_dlsym(void *handle, const char *name);

#endif
