// Gives the application a wrapper when it looks an extension function up.
#include <string.h>

#include "backends/opencl/command_buffers.h"
#include "interpose/detours.h"
#include "record/settings.h"

// A wrapper is only an address, so each copy of a function needs an entry point of its own.
enum { MAX_COPIES = 8 };
// clang-format off
#define EACH_COPY(X, ...)                                                 \
  X(0, __VA_ARGS__) X(1, __VA_ARGS__) X(2, __VA_ARGS__) X(3, __VA_ARGS__) \
  X(4, __VA_ARGS__) X(5, __VA_ARGS__) X(6, __VA_ARGS__) X(7, __VA_ARGS__)
// clang-format on

#define ENTRY(copy, result, name, parameters, arguments, ...)                  \
  static result name##_##copy parameters {                                     \
    gs_##name##_function *real = name##_copies[copy];                          \
    return gs_forked ? real arguments : gs_##name(real, GS_CL_LIST arguments); \
  }
#define ENTRIES(result, name, ...)                \
  static void *_Atomic name##_copies[MAX_COPIES]; \
  EACH_COPY(ENTRY, result, name, __VA_ARGS__)
GS_CL_EXTENSIONS(ENTRIES)

typedef struct {
  const char *name;
  void *_Atomic *copies;
  void *entries[MAX_COPIES];
} extension;

#define ADDRESS(copy, name) (void *)name##_##copy,
#define ROW(result, name, ...) {#name, name##_copies, {EACH_COPY(ADDRESS, name)}},
static const extension STABLE[] = {GS_CL_STABLE_EXTENSIONS(ROW){0}};
static const extension COMMAND_BUFFERS[] = {GS_CL_COMMAND_BUFFERS(ROW){0}};

static const extension *named(const extension *rows, const char *name) {
  while (rows->name && strcmp(rows->name, name)) rows++;
  return rows->name ? rows : NULL;
}

static void *entry_for(const extension *function, void *real) {
  for (int i = 0; i < MAX_COPIES; i++) {
    void *copy = NULL;
    if (atomic_compare_exchange_strong(&function->copies[i], &copy, real) || copy == real ||
        function->entries[i] == real) {
      return function->entries[i];
    }
  }
  GS_NOTICE_ONCE("over %d OpenCL platforms have %s; further ones' extension calls are not traced",
                 MAX_COPIES, function->name);
  return real;
}

// The loader also hands out some of the functions that it exports.
#define EXPORTED(result, name, ...) {(void **)&gs_cl.name, (void *)gs_##name},
static const struct { void **real, *wrapper; } EXPORTS[] = {GS_CL_FUNCTIONS(EXPORTED)};

static void *wrapper_for(cl_platform_id platform, const char *name, void *real) {
  if (!real || !name) return real;
  for (size_t i = 0; i < sizeof EXPORTS / sizeof *EXPORTS; i++) {
    if (*EXPORTS[i].real == real) return gs_detour(EXPORTS[i].wrapper, EXPORTS[i].real);
  }
  const extension *function = named(COMMAND_BUFFERS, name);
  if (function) return gs_cl_knows_command_buffers(platform) ? entry_for(function, real) : real;
  function = named(STABLE, name);
  return function ? entry_for(function, real) : real;
}

void *gs_clGetExtensionFunctionAddress(const char *name) {
  return wrapper_for(NULL, name, gs_cl.clGetExtensionFunctionAddress(name));
}

void *gs_clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
  void *real = gs_cl.clGetExtensionFunctionAddressForPlatform(platform, name);
  return wrapper_for(platform, name, real);
}
