// Hooking libraries: their function tables, in any namespace, and while other threads load, bind
// and unload them.
#include "interpose/interpose.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "calls/gpu_use.h"
#include "interpose/dlsym_stub.h"
#include "support/check.h"
#include "support/notices.h"

#define PLUGIN(name) PLUGINS "/" name ".so"

enum { WRAPPED = 2, PATCHED = -7 };

// TSan sees the loader allocate and free a library's name, but not the lock that guards it.
__attribute__((visibility("default"))) const char *__tsan_default_suppressions(void) {
  return "race:ld-linux";
}

typedef int function(void);

static function *real_provided;

static int traced_provided(void) { return real_provided() + 1; }

static int patched(void) { return PATCHED; }

static void library_loaded(const gs_library *library) {
  if (gs_library_symbol(library, "plugin_parent")) gs_library_patch(library, "getppid", patched);
  gs_library_patch(library, "bound_slowly", patched);
}

static const gs_hook HOOKS[] = {{"provided", traced_provided, (void **)&real_provided}};
static gs_provider wanted = {
    .marker = "provided", .hooks = HOOKS, .hook_count = 1, .in_any_namespace = true};
static const gs_backend BACKEND = {.providers = {&wanted}, .library_loaded = library_loaded};

// Runs once, when the hooks have found a provider and are about to take a reference to it.
static void (*before_pinning)(void);

void *__real_dlopen(const char *path, int flags);

void *__wrap_dlopen(const char *path, int flags) {
  if (flags & RTLD_NOLOAD && before_pinning) {
    void (*action)(void) = before_pinning;
    before_pinning = NULL;
    action();
  }
  return __real_dlopen(path, flags);
}

static void *load(const char *path) {
  void *library = dlopen(path, RTLD_LAZY);
  CHECK(library);
  return library;
}

static int call(void *library, const char *name) {
  function *found = gs_dlsym_stub(library, name);
  CHECK(found);
  return found();
}

static void *scan(void *unused) {
  gs_interpose();
  return unused;
}

static void scan_on_another_thread(void) {
  pthread_t thread;
  CHECK(!pthread_create(&thread, NULL, scan, NULL) && !pthread_join(thread, NULL));
}

static void *provider, *importer;

// Whatever is loaded next cannot take the provider's place, so a stale pointer faults.
static void unload_provider(void) {
  uintptr_t page_size = sysconf(_SC_PAGESIZE);
  void *code = (void *)((uintptr_t)dlsym(provider, "provided") & -page_size);
  CHECK(!dlclose(provider));
  CHECK(mmap(code, page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == code);
}

static void load_both(void) {
  provider = load(PLUGIN("libprovider"));
  importer = load(PLUGIN("importer"));
}

static void reload_provider(void) {
  unload_provider();
  load_both();
  scan_on_another_thread();
}

// An application probes for a runtime, closes it, and then loads it in earnest.
static void follows_a_provider_that_is_reloaded_during_a_scan(void) {
  provider = load(PLUGIN("libprovider"));
  before_pinning = reload_provider;
  gs_interpose();
  CHECK(!before_pinning && call(importer, "call_provided") == WRAPPED);
  CHECK(call(provider, "provided") == WRAPPED);
}

static void forgets_a_provider_that_is_unloaded_during_a_scan(void) {
  provider = load(PLUGIN("libprovider"));
  before_pinning = unload_provider;
  gs_interpose();
  CHECK(!before_pinning && !real_provided);
  load_both();
  CHECK(call(importer, "call_provided") == WRAPPED);
}

static void keeps_a_provider_loaded(void) {
  provider = load(PLUGIN("libprovider"));
  function *wrapper = gs_dlsym_stub(provider, "provided");
  CHECK(!dlclose(provider) && wrapper() == WRAPPED);
}

static void restores_a_hook_that_lazy_binding_overwrote(void) {
  load_both();
  *(void (**)(void))dlsym(provider, "while_binding") = scan_on_another_thread;
  function *first_call = dlsym(importer, "call_bound_slowly");
  CHECK(first_call() != PATCHED);
  CHECK(call(importer, "call_bound_slowly") == PATCHED);
}

static bool is_read_only(void *address) {
  int ends[2];
  CHECK(!pipe(ends) && write(ends[1], address, 1) == 1);
  bool refused = read(ends[0], address, 1) < 0;
  CHECK(!close(ends[0]) && !close(ends[1]));
  return refused;
}

static void hooks_function_tables(void) {
  void *library = load(PLUGIN("tabled"));
  function **constant = gs_dlsym_stub(library, "constant_table");
  function **changeable = dlsym(library, "changeable_table");
  CHECK(constant[0]() == WRAPPED && constant[1]() == PATCHED && is_read_only(constant));
  CHECK(changeable[0]() == WRAPPED && changeable[1]() == PATCHED && !is_read_only(changeable));

  function *(*address_of_provided)(void) = dlsym(library, "address_of_provided");
  CHECK(constant[0] == address_of_provided() && constant[0] == gs_dlsym_stub(library, "provided"));
  CHECK(*(char **)dlsym(library, "past_the_start") == (char *)real_provided + 1);
}

static void leaves_what_the_application_has_put_into_a_table(void) {
  void *library = load(PLUGIN("tabled"));
  function **table = dlsym(library, "changeable_table"), **cleared = dlsym(library, "own_page");
  function *own = dlsym(library, "plugin_parent");
  table[0] = own;  // which looks like a lazy binding stub
  table[1] = getpid;
  cleared[0] = NULL;
  gs_interpose();
  CHECK(table[0] == own && table[1] == getpid && !cleared[0]);
}

static function **protected_table(int protection) {
  function **table = dlsym(load(PLUGIN("tabled")), "own_page");
  CHECK(!mprotect(table, getpagesize(), protection));
  return table;
}

static void leaves_a_table_that_the_application_has_made_read_only(void) {
  function **table = protected_table(PROT_READ);
  listen_for_notices();
  gs_interpose();
  CHECK(table[0] == real_provided && is_read_only(table) &&
        only_notice_has("tabled.so: its import table"));
}

static void leaves_a_table_that_cannot_be_read(void) {
  function **table = protected_table(PROT_NONE);
  gs_interpose();
  CHECK(!mprotect(table, getpagesize(), PROT_READ) && table[0] == real_provided);
}

static void does_not_protect_a_page_that_the_application_has_made_writable(void) {
  function **table = dlsym(load(PLUGIN("tabled")), "constant_table");
  uintptr_t page = (uintptr_t)table & -sysconf(_SC_PAGESIZE);
  CHECK(!mprotect((void *)page, getpagesize(), PROT_READ | PROT_WRITE));
  gs_interpose();
  CHECK(table[0]() == WRAPPED && !is_read_only(table));
}

// No single store could change it.
static void leaves_an_address_that_is_not_aligned(void) {
  void *library = load(PLUGIN("packed"));
  listen_for_notices();
  char *packed = gs_dlsym_stub(library, "packed");
  CHECK(!memcmp(packed + 1, &real_provided, sizeof real_provided) && only_notice_has("packed.so"));
}

static void *load_apart(const char *path) {
  void *library = dlmopen(LM_ID_NEWLM, path, RTLD_LAZY);
  CHECK(library);
  return library;
}

static void hooks_a_runtime_in_another_namespace(void) {
  void *library = load_apart(PLUGIN("importer"));
  CHECK(call(library, "call_provided") == WRAPPED);
  function *wrapper = gs_dlsym_stub(library, "provided");
  CHECK(!dlclose(library) && wrapper() == WRAPPED && !gs_has_unwatched_runtime);
}

static void follows_the_lookups_of_another_namespace(void) {
  void *plugin = load_apart(PLUGIN("lazy"));
  gs_dlsym *look_up = gs_dlsym_stub(plugin, "plugin_look_up");
  void *(*load_there)(const char *) = dlsym(plugin, "plugin_load");
  char *(*error_there)(void) = dlsym(plugin, "plugin_error");
  function **table = look_up(load_there(PLUGIN("tabled")), "constant_table");
  CHECK(table[0]() == WRAPPED);

  // Its own libc stays in charge.
  CHECK(!look_up(plugin, "absent") && !dlerror() && strstr(error_there(), "absent"));
  CHECK(table[1]() == getppid() && call(plugin, "plugin_parent") == getppid());
  CHECK(look_up(RTLD_DEFAULT, "getppid") == table[1] && table[1] != getppid);
}

// Its libc comes back at another address.
static void follows_a_namespace_whose_number_is_used_again(void) {
  for (int i = 0; i < 3; i++) {
    void *plugin = load_apart(PLUGIN("lazy"));
    gs_dlsym *look_up = gs_dlsym_stub(plugin, "plugin_look_up");
    CHECK(look_up(plugin, "plugin_look_up") == look_up);
    uintptr_t page = (uintptr_t)dlsym(plugin, "dlsym") & -sysconf(_SC_PAGESIZE);
    CHECK(!dlclose(plugin));
    mmap((void *)page, getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  }
}

static void check_second_copy(void *(*load_first)(const char *),
                              void *(*load_second)(const char *)) {
  CHECK(call(load_first(PLUGIN("importer")), "call_provided") == WRAPPED);
  listen_for_notices();
  void *second = load_second(PLUGIN("importer"));
  CHECK(call(second, "call_provided") != WRAPPED && call(second, "provided") != WRAPPED);
  CHECK(gs_has_unwatched_runtime && only_notice_has("a second copy of"));
}

static void leaves_a_second_copy_in_another_namespace(void) { check_second_copy(load, load_apart); }

static void leaves_a_second_copy_in_the_first_namespace(void) {
  check_second_copy(load_apart, load);
}

static void leaves_a_runtime_that_needs_the_first_namespace(void) {
  wanted.in_any_namespace = false;
  listen_for_notices();
  CHECK(call(load_apart(PLUGIN("importer")), "call_provided") != WRAPPED);
  CHECK(gs_has_unwatched_runtime && only_notice_has("libprovider.so are not traced: dlmopen"));
  CHECK(call(load(PLUGIN("importer")), "call_provided") == WRAPPED);
}

enum { ROUNDS = 500 };

static void *churn_plugin(void *path) {
  for (int i = 0; i < ROUNDS; i++) {
    void *plugin = load(path);
    CHECK(call(plugin, "plugin_parent") == PATCHED);
    void *(*look_up)(void *, const char *) = gs_dlsym_stub(plugin, "plugin_look_up");
    CHECK(look_up(RTLD_DEFAULT, "dlsym") == gs_dlsym_stub && !dlclose(plugin));
  }
  return NULL;
}

static void *churn_provider(void *unused) {
  for (int i = 0; i < ROUNDS; i++) {
    void *runtime = load(PLUGIN("libprovider"));
    if (i >= ROUNDS / 2) {
      void *binding = load(PLUGIN("importer"));
      CHECK(call(binding, "call_provided") == WRAPPED && !dlclose(binding));
    }
    CHECK(!dlclose(runtime));
  }
  return unused;
}

static void hooks_every_library_before_its_first_lookup_returns(void) {
  char *paths[] = {PLUGIN("lazy"), PLUGIN("relro"), PLUGIN("noplt"), PLUGIN("relro"), NULL};
  enum { THREADS = sizeof paths / sizeof *paths };
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) {
    CHECK(!pthread_create(&threads[i], NULL, paths[i] ? churn_plugin : churn_provider, paths[i]));
  }
  for (int i = 0; i < THREADS; i++) CHECK(!pthread_join(threads[i], NULL));
}

// A provider is found once and for all, so each test needs a process of its own.
static bool passes(void (*test)(void), const char *name) {
  pid_t child = fork();
  CHECK(child >= 0);
  if (!child) {
    static const gs_backend *const backends[] = {&BACKEND, NULL};
    alarm(60);
    gs_layers = ~0u;
    gs_interpose_start(backends);
    test();
    exit(0);
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child);
  if (status) fprintf(stderr, "%s: failed with wait status %#x\n", name, status);
  return !status;
}

#define RUN(test) (passes(test, #test) ? passed++ : failed++)

int main(void) {
  int passed = 0, failed = 0;
  RUN(follows_a_provider_that_is_reloaded_during_a_scan);
  RUN(forgets_a_provider_that_is_unloaded_during_a_scan);
  RUN(keeps_a_provider_loaded);
  RUN(restores_a_hook_that_lazy_binding_overwrote);
  RUN(hooks_function_tables);
  RUN(leaves_what_the_application_has_put_into_a_table);
  RUN(leaves_a_table_that_the_application_has_made_read_only);
  RUN(leaves_a_table_that_cannot_be_read);
  RUN(does_not_protect_a_page_that_the_application_has_made_writable);
  RUN(leaves_an_address_that_is_not_aligned);
  RUN(hooks_a_runtime_in_another_namespace);
  RUN(follows_the_lookups_of_another_namespace);
  RUN(follows_a_namespace_whose_number_is_used_again);
  RUN(leaves_a_second_copy_in_another_namespace);
  RUN(leaves_a_second_copy_in_the_first_namespace);
  RUN(leaves_a_runtime_that_needs_the_first_namespace);
  RUN(hooks_every_library_before_its_first_lookup_returns);
  printf("interpose: %d passed, %d failed\n", passed, failed);
  return failed != 0;
}
