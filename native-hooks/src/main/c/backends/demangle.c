#include "backends/demangle.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tables/handle_map.h"
#include "tables/hash.h"

typedef char *demangler(const char *symbol, char *buffer, size_t *length, int *status);

static demangler *_Atomic demangle;

// From a symbol's address to its id and that of its demangled form. A runtime reuses an address
// once its module is unloaded, so the text is compared; that is far quicker than to hash it.
static gs_handle_map by_address;

// From the hash of a mangled symbol's text to the id of its demangled form.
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

static gs_name by_text(demangler *function, const char *symbol) {
  // The demangler also reads bare types, and would rename a kernel called "f" to "float".
  if (!function || strncmp(symbol, "_Z", 2) != 0) return gs_intern(symbol);

  const void *key = (const void *)gs_hash_bytes(GS_EMPTY_HASH, symbol, strlen(symbol));
  gs_name name = (gs_name)gs_handle_get(&known, key);
  if (!name && (name = intern_demangled(function, symbol)))
    gs_handle_cache(&known, key, name, NULL);
  return name;
}

gs_name gs_demangled(const char *symbol) {
  if (!symbol) return 0;
  uint64_t entry = gs_handle_get(&by_address, symbol);
  if (entry && !strcmp(gs_name_text(entry >> 32), symbol)) return (gs_name)entry;
  demangler *function = atomic_load(&demangle);
  gs_name name = by_text(function, symbol);
  // The demangler may yet be found, and a text that was cut would never compare equal.
  bool lasts = (function || strncmp(symbol, "_Z", 2) != 0) && strlen(symbol) <= GS_MAX_NAME_BYTES;
  gs_name text = lasts ? gs_intern(symbol) : 0;
  if (text && name) gs_handle_cache(&by_address, symbol, (uint64_t)text << 32 | name, NULL);
  return name;
}
