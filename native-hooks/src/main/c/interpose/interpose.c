// docs/architecture.md has the idea. State without _Atomic is guarded by the lock that
// dl_iterate_phdr holds.
#include "interpose/interpose.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "interpose/dlsym_stub.h"
#include "interpose/signals.h"
#include "record/loss.h"

typedef enum { ABSENT, REFUSED, FOUND, PINNED } provider_state;

typedef struct {
  const gs_provider *wanted;
  _Atomic provider_state state;
  void *marker;
  bool has_rival;  // another library defines the marker too
  char path[PATH_MAX];
  char soname[NAME_MAX + 1];
} provider;

enum { MAX_PROVIDERS = 16 };

static const gs_backend *const *backends;
static provider providers[MAX_PROVIDERS];
static size_t provider_count;

// The loader's counts of loads and unloads as of the last scan, and the libraries it saw.
static _Atomic unsigned long long scanned_loads;
static unsigned long long scanned_unloads;
static size_t scanned_libraries;

static _Thread_local bool scanning;

static const gs_hook *wrapped(size_t index, const char *name) {
  if (providers[index].state < FOUND) return NULL;
  for (size_t i = 0; i < providers[index].wanted->hook_count; i++) {
    const gs_hook *hook = &providers[index].wanted->hooks[i];
    if (hook->name[0] != name[0] || strcmp(hook->name, name)) continue;
    return hook->wrapper && *hook->real ? hook : NULL;
  }
  return NULL;
}

static void *redirect(const char *name, void *bound, void *context) {
  const gs_library *importer = context;
  if (!strcmp(name, "dlsym")) return !bound || bound == (void *)dlsym ? gs_dlsym_stub : NULL;
  for (size_t i = 0; i < provider_count; i++) {
    const gs_hook *hook = wrapped(i, name);
    if (!hook) continue;
    // A call must end where it would have without the agent.
    bool ends_in_provider =
        bound ? bound == *hook->real
              : !providers[i].has_rival || gs_library_needs(importer, providers[i].soname);
    return ends_in_provider ? hook->wrapper : NULL;
  }
  return NULL;
}

static void consider_provider(size_t index, const gs_library *library) {
  const gs_provider *wanted = providers[index].wanted;
  provider *known = &providers[index];
  void *marker = gs_library_symbol(library, wanted->marker);
  if (!marker) return;
  if (known->state != ABSENT) {
    known->has_rival |= marker != known->marker;
    return;
  }
  known->marker = marker;
  if (wanted->accept && !wanted->accept(library)) {
    known->state = REFUSED;
    return;
  }
  for (size_t i = 0; i < wanted->hook_count; i++) {
    *wanted->hooks[i].real = gs_library_symbol(library, wanted->hooks[i].name);
  }
  snprintf(known->path, sizeof known->path, "%s", library->path);
  snprintf(known->soname, sizeof known->soname, "%s", library->soname);
  known->state = FOUND;
  scanned_libraries = 0;  // libraries loaded earlier may import from it
  gs_wake();
}

static int find_providers(struct dl_phdr_info *info, size_t size, void *unused) {
  (void)size, (void)unused;
  gs_library library;
  if (!gs_library_open(&library, info)) return 0;
  for (size_t i = 0; i < provider_count; i++) consider_provider(i, &library);
  return 0;
}

static int hook_library(struct dl_phdr_info *info, size_t size, void *counter) {
  (void)size;
  size_t *position = counter;
  gs_library library;
  if ((*position)++ < scanned_libraries || !gs_library_open(&library, info)) return 0;
  if (gs_library_contains(&library, providers)) return 0;  // this library
  gs_library_redirect(&library, redirect, &library);
  gs_protect_signals(&library);
  for (size_t i = 0; backends[i]; i++) {
    if (backends[i]->library_loaded) backends[i]->library_loaded(&library);
  }
  return 0;
}

static int count_loads(struct dl_phdr_info *info, size_t size, void *loads) {
  (void)size;
  *(unsigned long long *)loads = info->dlpi_adds;
  return 1;
}

enum { SCANNED = 1, OUTDATED };

// Runs both passes under one hold of the lock, which is recursive.
static int scan_if_unchanged(struct dl_phdr_info *info, size_t size, void *loads) {
  (void)size;
  if (info->dlpi_adds != *(unsigned long long *)loads) return OUTDATED;
  if (info->dlpi_subs != scanned_unloads) scanned_libraries = 0;
  scanned_unloads = info->dlpi_subs;
  dl_iterate_phdr(find_providers, NULL);
  size_t position = 0;
  dl_iterate_phdr(hook_library, &position);
  scanned_libraries = position;
  scanned_loads = info->dlpi_adds;
  return SCANNED;
}

// The drain thread calls into a provider at any time, so it must outlive the application's dlclose.
static void pin(size_t index) {
  provider *found = &providers[index];
  void *handle = dlopen(found->path[0] ? found->path : NULL, RTLD_LAZY | RTLD_NOLOAD);
  bool same = handle && dlsym(handle, found->wanted->marker) == found->marker;
  found->state = same ? PINNED : ABSENT;
}

static void scan(void) {
  unsigned long long loads;
  do {
    dl_iterate_phdr(count_loads, &loads);
    if (loads == scanned_loads) return;
    // A library is listed before it is relocated. dladdr waits for any dlopen in progress, so if
    // the count is still the same afterwards, every listed library is complete.
    dladdr(providers, &(Dl_info){0});
  } while (dl_iterate_phdr(scan_if_unchanged, &loads) == OUTDATED);

  for (size_t i = 0; i < provider_count; i++) {
    if (providers[i].state == FOUND) pin(i);
  }
  for (size_t i = 0; backends[i]; i++) {
    if (backends[i]->libraries_settled) backends[i]->libraries_settled();
  }
}

void gs_interpose(void) {
  if (scanning) return;
  scanning = true;
  scan();
  scanning = false;
}

void gs_interpose_start(const gs_backend *const *all) {
  backends = all;
  for (; *all; all++) {
    for (size_t i = 0; i < sizeof(*all)->providers / sizeof(void *); i++) {
      if ((*all)->providers[i]) providers[provider_count++].wanted = (*all)->providers[i];
    }
  }
  gs_interpose();
}

static void *replacement(void *handle, const char *name) {
  // Callers that reach dlsym through a looked-up address, as java.lang.foreign does.
  if (!strcmp(name, "dlsym")) return dlsym(handle, name) == (void *)dlsym ? gs_dlsym_stub : NULL;
  for (size_t i = 0; i < provider_count; i++) {
    const gs_hook *hook = wrapped(i, name);
    if (hook) return dlsym(handle, name) == *hook->real ? hook->wrapper : NULL;
  }
  return NULL;
}

__attribute__((used)) void *gs_before_dlsym(void *handle, const char *name) {
  // RTLD_NEXT is how other interposers find the real thing, often from inside malloc.
  if (handle == RTLD_NEXT || !gs_layers) return NULL;
  int saved = errno;
  gs_interpose();
  void *result = replacement(handle, name);
  errno = saved;
  return result;
}
