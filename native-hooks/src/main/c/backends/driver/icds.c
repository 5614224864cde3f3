#include "backends/driver/icds.h"

#include <stdio.h>
#include <string.h>

#include "calls/trace.h"

enum { MAX_ICDS = 32 };

static gs_field LIBRARY = {.attribute = "gpu.driver.library", .type = GS_STRING};

static struct {
  _Atomic gs_name path;
  atomic_bool written;
} icds[MAX_ICDS];

// A loader exports the second function too, and so does an implementation that needs no loader.
static bool is_icd(const gs_library *library) {
  return gs_library_symbol(library, "clIcdGetPlatformIDsKHR") ||
         (gs_library_symbol(library, "clGetExtensionFunctionAddress") &&
          !strstr(library->file, "libOpenCL"));
}

bool gs_note_icd(const gs_library *library) {
  if (!is_icd(library)) return false;
  gs_name path = gs_intern(library->path);
  for (int i = 0; path && i < MAX_ICDS; i++) {
    gs_name found = 0;
    if (atomic_compare_exchange_strong(&icds[i].path, &found, path) || found == path) break;
  }
  return true;
}

// The span marks a moment. The loading itself is not timed, since dlopen is never wrapped.
static void write_span(gs_name path) {
  const char *text = gs_name_text(path), *slash = strrchr(text, '/');
  char name[128];
  snprintf(name, sizeof name, "load %s", slash ? slash + 1 : text);
  gs_call call;
  gs_begin(&call, GS_DRIVER, GS_OPENCL, GS_OTHER, gs_intern(name));
  gs_put(&call.record, &LIBRARY, path);
  call.record.end = call.record.start;
  gs_end(&call);
}

void gs_write_new_icds(void) {
  for (int i = 0; i < MAX_ICDS && gs_tracing(GS_DRIVER); i++) {
    gs_name path = atomic_load(&icds[i].path);
    if (!path) return;
    if (!atomic_exchange(&icds[i].written, true)) write_span(path);
  }
}
