#include "backends/demangle.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tables/handle_map.h"
#include "tables/hash.h"

typedef char *demangler(const char *symbol, char *buffer, size_t *length, int *status);

static demangler *_Atomic demangle;

// Keyed by content, because a runtime reuses a name's address once its module is unloaded.
static gs_handle_map known;

void gs_find_demangler(void) {
  if (atomic_load(&demangle)) return;
  void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
  if (library) atomic_store(&demangle, (demangler *)dlsym(library, "__cxa_demangle"));
  dlerror();  // a failure here is not the application's
}

static gs_name intern_demangled(demangler *function, const char *symbol) {
  int saved_errno = errno, status;
  char *readable = function(symbol, NULL, NULL, &status);
  gs_name name = gs_intern(readable ? readable : symbol);
  free(readable);
  errno = saved_errno;
  return name;
}

gs_name gs_demangled(const char *symbol) {
  if (!symbol) return 0;
  demangler *function = atomic_load(&demangle);
  // The demangler also reads bare types, and would rename a kernel called "f" to "float".
  if (!function || strncmp(symbol, "_Z", 2) != 0) return gs_intern(symbol);

  const void *key = (const void *)gs_hash_bytes(GS_EMPTY_HASH, symbol, strlen(symbol));
  gs_name name = (gs_name)gs_handle_get(&known, key);
  if (!name && (name = intern_demangled(function, symbol))) gs_handle_put(&known, key, name);
  return name;
}
