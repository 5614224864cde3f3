// A back end traces one vendor's stack, or the kernel drivers. It defines a gs_backend and adds one
// line to backends.def.
#ifndef GPUSPAN_INTERPOSE_BACKEND_H
#define GPUSPAN_INTERPOSE_BACKEND_H

#include "interpose/library.h"
#include "record/settings.h"

// What to tell a runtime that loads its tools by name. The file is gone by then, but the dynamic
// loader still knows the library by its soname.
#define GS_THIS_LIBRARY "libgpuspan.so"

typedef struct {
  const char *name;
  void *wrapper;  // NULL for a function that the back end only calls
  void **real;    // set before any wrapper can run; stays NULL if the library lacks the function
} gs_hook;

// A library whose functions are wrapped. The first that defines `marker` is taken for it. Other
// libraries' imports of its `hooks`, and the addresses that dlsym returns for them, lead to the
// wrappers. It is never unloaded afterwards.
typedef struct {
  const char *marker;
  const char *unless;  // optional: a library that defines this too is another provider
  const gs_hook *hooks;
  size_t hook_count;

  // Whether to hook this copy, for example by its version. Optional; runs like `library_loaded`,
  // and is asked again about a copy that it has accepted.
  bool (*accept)(const gs_library *library);

  bool uses_no_gpu;  // so finding it is no reason to start the pipeline

  // Whether a copy that dlmopen has loaded will do. That one has its own libc and errno, and no
  // `library_loaded` sees it or anything else in its namespace.
  bool in_any_namespace;
} gs_provider;

// Every member is optional.
typedef struct {
  const gs_provider *providers[2];

  // Sees each library once it is relocated and before anything is looked up in it, and may see it
  // again later. Runs under the dynamic loader's lock, so it must not call dlopen or dlsym.
  void (*library_loaded)(const gs_library *library);

  // Follows a round of `library_loaded`, outside that lock, on the thread that called dlsym.
  void (*libraries_settled)(void);

  // Collects finished device work on the drain thread, every 5 to 100 ms, without waiting for any.
  // The last call, at JVM shutdown, has `last` set; after it the GPU runtime must be left alone.
  // See polling.h for an exit without that call.
  void (*poll)(bool last);
} gs_backend;

#endif
