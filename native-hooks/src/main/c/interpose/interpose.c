// docs/architecture.md has the idea. State without _Atomic is guarded by `state_lock`.
//
// A lookup of a traced function returns its wrapper. Any other jumps to the real dlsym with the
// caller's return address in place, which keeps RTLD_NEXT right. Pointers to a traced function in
// a library's data are redirected with its imports.
//
// During a scan, another thread may be
// - loading a library. The scan waits for that dlopen, and starts over if one more has begun, so it
//   never sees a library that is not fully relocated.
// - unloading one. The scan runs inside dl_iterate_phdr, whose lock keeps every library mapped, and
//   a runtime gets a permanent reference before any call leads to its wrappers.
// - binding an import lazily, which may write over the redirection. The next dlsym mends that, or
//   the next scan if a library was unloaded in between. Calls until then are not traced.
#include "interpose/interpose.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "calls/gpu_use.h"
#include "interpose/detours.h"
#include "interpose/dlsym_stub.h"
#include "interpose/namespaces.h"
#include "interpose/signals.h"
#include "record/loss.h"

typedef enum { ABSENT, REFUSED, FOUND } provider_state;

typedef struct {
  const gs_provider *wanted;
  _Atomic provider_state state;
  void *marker;
  Lmid_t space;
  bool has_rival;  // another library in its namespace defines the marker too
  bool is_global;  // lazy binding looks in it before an importer's own dependencies
  char soname[NAME_MAX + 1];
} provider;

enum { MAX_PROVIDERS = 16 };

// What one thread's scan carries from one hold of the loader's lock to the next.
typedef struct {
  gs_namespace space;
  unsigned long long loads;  // the loader's count, when every listed library was complete
  struct {
    size_t index;
    void *marker;
    char path[PATH_MAX];
  } to_pin;
  struct {
    void *marker;  // of the library that this scan has pinned
    bool is_global;
    unsigned long long failed_at;  // `loads` when it could not
  } pins[MAX_PROVIDERS];
} scan_progress;

// What a callback of dl_iterate_phdr ends with. Zero would make the iteration go on.
enum { UP_TO_DATE = 1, OUTDATED, NEEDS_PIN };

// Taken only inside dl_iterate_phdr, whose own lock sanitizers cannot see.
static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;

static const gs_backend *const *backends;
static provider providers[MAX_PROVIDERS];
static size_t provider_count;

// The loader's counts of loads and unloads as of each namespace's last scan, and the libraries
// seen.
static struct {
  unsigned long long loads, unloads;
  size_t libraries;
} scanned[GS_NAMESPACES];

// A library whose imports are being redirected.
typedef struct {
  gs_library library;
  Lmid_t space;
} importer;

static _Thread_local bool scanning;

static const gs_hook *wrapped(size_t index, const char *name) {
  if (providers[index].state != FOUND) return NULL;
  for (size_t i = 0; i < providers[index].wanted->hook_count; i++) {
    const gs_hook *hook = &providers[index].wanted->hooks[i];
    if (hook->name[0] != name[0] || strcmp(hook->name, name)) continue;
    return hook->wrapper && *hook->real ? hook : NULL;
  }
  return NULL;
}

// Two providers can define the same function, as the two ROCTx libraries do.
static bool will_bind_to(size_t index, const char *name, const importer *from) {
  if (providers[index].space != from->space) return false;
  bool has_rival = providers[index].has_rival;
  for (size_t i = 0; i < provider_count; i++) {
    if (i == index || providers[i].space != from->space || !wrapped(i, name)) continue;
    if (providers[i].is_global) return false;
    has_rival = true;
  }
  return !has_rival || gs_library_needs(&from->library, providers[index].soname);
}

static void *redirect(const char *name, void *bound, void *context) {
  const importer *from = context;
  if (!strcmp(name, "dlsym")) {
    void *real = gs_real_dlsym[from->space];
    return real && (!bound || bound == real) ? gs_dlsym_stub_for(from->space) : NULL;
  }
  for (size_t i = 0; i < provider_count; i++) {
    const gs_hook *hook = wrapped(i, name);
    // A call must end where it would have without the agent.
    if (hook && (bound ? bound == *hook->real : will_bind_to(i, name, from))) {
      return gs_detour(hook->wrapper, hook->real);
    }
  }
  return NULL;
}

static void leave_to_its_namespace(const gs_library *runtime) {
  gs_has_unwatched_runtime = true;
  GS_NOTICE_ONCE(
      "calls to %s are not traced: dlmopen has loaded it, and of such runtimes only "
      "OpenCL is followed",
      runtime->path);
}

// A wrapper knows one real function, so only the first copy of a runtime is followed.
static void note_another_copy(provider *known, const gs_library *copy, Lmid_t space) {
  known->has_rival |= space == known->space;
  if (known->wanted->uses_no_gpu) return;
  gs_has_unwatched_runtime = true;
  if (space != known->space) {
    GS_NOTICE_ONCE(
        "calls to a second copy of %s are not traced: the first is in another dlmopen "
        "namespace",
        copy->path);
  }
}

// Nothing may lead into a provider until it is pinned, or another thread's dlclose would leave the
// wrappers calling unmapped code.
static int consider_provider(size_t index, const gs_library *library, scan_progress *progress) {
  const gs_provider *wanted = providers[index].wanted;
  provider *known = &providers[index];
  void *marker = gs_library_symbol(library, wanted->marker);
  if (!marker || (wanted->unless && gs_library_symbol(library, wanted->unless))) return 0;
  Lmid_t space = progress->space.id;
  if (space != LM_ID_BASE && !wanted->in_any_namespace) {
    if (!wanted->uses_no_gpu) leave_to_its_namespace(library);
    return 0;
  }
  if (known->state != ABSENT) {
    if (marker != known->marker) note_another_copy(known, library, space);
    return 0;
  }
  if (progress->pins[index].failed_at == progress->loads) return 0;
  known->marker = marker;
  known->space = space;
  if (wanted->accept && !wanted->accept(library)) {
    known->state = REFUSED;
    gs_has_unwatched_runtime = true;
    return 0;
  }
  if (progress->pins[index].marker != marker) {
    progress->to_pin.index = index;
    progress->to_pin.marker = marker;
    snprintf(progress->to_pin.path, sizeof progress->to_pin.path, "%s", library->path);
    return NEEDS_PIN;
  }
  for (size_t i = 0; i < wanted->hook_count; i++) {
    *wanted->hooks[i].real = gs_library_symbol(library, wanted->hooks[i].name);
  }
  snprintf(known->soname, sizeof known->soname, "%s", library->soname);
  known->is_global = progress->pins[index].is_global;
  known->state = FOUND;
  scanned[space].libraries = 0;  // libraries loaded earlier may import from it
  if (!wanted->uses_no_gpu) gs_wake();
  return 0;
}

static int find_providers(struct dl_phdr_info *info, size_t size, void *progress) {
  (void)size;
  gs_library library;
  if (!gs_library_open(&library, info)) return 0;
  for (size_t i = 0; i < provider_count; i++) {
    if (consider_provider(i, &library, progress)) return NEEDS_PIN;
  }
  return 0;
}

// The first definition is the one that the namespace's libraries are bound to.
static int find_dlsym(struct dl_phdr_info *info, size_t size, void *found) {
  (void)size;
  gs_library library;
  return gs_library_open(&library, info) &&
         (*(void **)found = gs_library_symbol(&library, "dlsym"));
}

typedef struct {
  Lmid_t space;
  size_t position;
} hooking;

static int hook_library(struct dl_phdr_info *info, size_t size, void *context) {
  (void)size;
  hooking *pass = context;
  importer from = {.space = pass->space};
  const gs_library *library = &from.library;
  if (pass->position++ < scanned[pass->space].libraries || !gs_library_open(&from.library, info)) {
    return 0;
  }
  if (gs_library_contains(library, providers)) return 0;  // this library
  gs_library_redirect(library, redirect, &from);
  gs_protect_signals(library);
  // The back ends' wrappers of libc's functions would set the wrong errno in another namespace.
  if (pass->space != LM_ID_BASE) return 0;
  for (size_t i = 0; backends[i]; i++) {
    if (backends[i]->library_loaded) backends[i]->library_loaded(library);
  }
  return 0;
}

typedef struct {
  Lmid_t space;
  unsigned long long loads;
} count;

static int count_loads(struct dl_phdr_info *info, size_t size, void *context) {
  (void)size;
  count *now = context;
  now->loads = info->dlpi_adds;
  pthread_mutex_lock(&state_lock);
  if (gs_library_patch_was_lost(info)) memset(scanned, 0, sizeof scanned);
  bool same = info->dlpi_adds == scanned[now->space].loads;
  pthread_mutex_unlock(&state_lock);
  return same ? UP_TO_DATE : OUTDATED;
}

static bool is_up_to_date(Lmid_t space, unsigned long long *loads) {
  count now = {space, 0};
  int outcome = dl_iterate_phdr(count_loads, &now);
  *loads = now.loads;
  return outcome == UP_TO_DATE;
}

// Runs both passes under one hold of the loader's lock, which is recursive.
static int scan_if_unchanged(struct dl_phdr_info *info, size_t size, void *context) {
  (void)size;
  scan_progress *progress = context;
  gs_namespace space = progress->space;
  if (info->dlpi_adds != progress->loads) return OUTDATED;
  pthread_mutex_lock(&state_lock);
  if (info->dlpi_subs != scanned[space.id].unloads) scanned[space.id].libraries = 0;
  scanned[space.id].unloads = info->dlpi_subs;
  if (space.id != LM_ID_BASE) {
    void *found = NULL;
    gs_each_library(space, find_dlsym, &found);
    gs_real_dlsym[space.id] = found;
    scanned[space.id].libraries = 0;  // its number may have been another's, whose count this is
  }
  bool all_pinned = gs_each_library(space, find_providers, progress) != NEEDS_PIN;
  if (all_pinned) {
    hooking pass = {space.id, 0};
    gs_each_library(space, hook_library, &pass);
    scanned[space.id].libraries = pass.position;
    scanned[space.id].loads = info->dlpi_adds;
  }
  pthread_mutex_unlock(&state_lock);
  return all_pinned ? UP_TO_DATE : NEEDS_PIN;
}

// Takes a reference that is never given back, since the drain thread calls into a provider at any
// time. Inside dl_iterate_phdr this would take the loader's two locks in the wrong order.
static void pin(scan_progress *progress) {
  size_t index = progress->to_pin.index;
  const char *path = progress->to_pin.path;
  const char *marker = providers[index].wanted->marker;
  progress->pins[index].is_global = dlsym(RTLD_DEFAULT, marker) == progress->to_pin.marker;
  void *handle = progress->space.id == LM_ID_BASE
                     ? dlopen(*path ? path : NULL, RTLD_LAZY | RTLD_NOLOAD)
                     : dlmopen(progress->space.id, path, RTLD_LAZY | RTLD_NOLOAD);
  if (handle && dlsym(handle, marker) == progress->to_pin.marker) {
    progress->pins[index].marker = progress->to_pin.marker;
    return;
  }
  if (handle) dlclose(handle);
  progress->pins[index].failed_at = progress->loads;
}

// Kept out of line, so that a lookup with nothing to scan needs little stack.
__attribute__((noinline)) static void scan(gs_namespace space, unsigned long long loads) {
  scan_progress progress = {.space = space, .loads = loads};
  for (;;) {
    // A library is listed before it is relocated. dladdr waits for any dlopen in progress, so if
    // the count is still the same afterwards, every listed library is complete.
    dladdr(providers, &(Dl_info){0});
    int outcome = dl_iterate_phdr(scan_if_unchanged, &progress);
    if (outcome == UP_TO_DATE) break;
    if (outcome == NEEDS_PIN) pin(&progress);
    if (is_up_to_date(space.id, &progress.loads)) break;
  }
  for (size_t i = 0; space.id == LM_ID_BASE && backends[i]; i++) {
    if (backends[i]->libraries_settled) backends[i]->libraries_settled();
  }
}

static void hook_new_libraries(gs_namespace space) {
  if (scanning) return;
  scanning = true;
  unsigned long long loads;
  if (!is_up_to_date(space.id, &loads)) scan(space, loads);
  scanning = false;
}

void gs_interpose(void) { hook_new_libraries(GS_FIRST_NAMESPACE); }

void gs_interpose_start(const gs_backend *const *all) {
  backends = all;
  for (; *all; all++) {
    for (size_t i = 0; i < sizeof(*all)->providers / sizeof(void *); i++) {
      if ((*all)->providers[i]) providers[provider_count++].wanted = (*all)->providers[i];
    }
  }
  gs_interpose();
}

// The caller's own dlsym is asked, since that also clears its dlerror.
static void *replacement(void *handle, const char *name, Lmid_t space, gs_dlsym *look_up) {
  // Callers that reach dlsym through a looked-up address, as java.lang.foreign does.
  if (!strcmp(name, "dlsym")) {
    void *found = look_up(handle, name);
    return found && found == gs_real_dlsym[space] ? gs_dlsym_stub_for(space) : NULL;
  }
  for (size_t i = 0; i < provider_count; i++) {
    const gs_hook *hook = wrapped(i, name);
    if (hook && look_up(handle, name) == *hook->real) return gs_detour(hook->wrapper, hook->real);
  }
  return NULL;
}

__attribute__((used)) void *gs_before_dlsym(void *handle, const char *name, Lmid_t callers_space) {
  // RTLD_NEXT is how other interposers find the real thing, often from inside malloc. And what
  // RTLD_DEFAULT finds from here says nothing about another namespace.
  if (handle == RTLD_NEXT || (handle == RTLD_DEFAULT && callers_space != LM_ID_BASE) ||
      !gs_layers) {
    return NULL;
  }
  int saved = errno;
  gs_namespace space = handle == RTLD_DEFAULT ? GS_FIRST_NAMESPACE : gs_namespace_of(handle);
  if (callers_space == LM_ID_BASE || space.id == LM_ID_BASE) gs_interpose();
  if (space.id > LM_ID_BASE) hook_new_libraries(space);
  void *result =
      space.id < 0 ? NULL : replacement(handle, name, space.id, gs_real_dlsym[callers_space]);
  errno = saved;
  return result;
}
