#include "backends/functions.h"

#include <string.h>

typedef enum { OPENCL, CUDA, CUVS, HSA, DRIVER } family;

static const struct row {
  uint8_t family, operation;
  uint16_t trait;  // 0 in a row that gives the operation
  const char *words;
} ROWS[] = {
#define DOES(family, operation, words) {family, GS_##operation, 0, words},
#define HAS(family, trait, words) {family, 0, GS_FN_##trait, words},
#include "io/gpuspan/model/api/functions.def"
};

static family family_of(gs_api api) {
  if (api == GS_CUDA || api == GS_HIP) return CUDA;
  return api == GS_OPENCL ? OPENCL : api == GS_HSA ? HSA : DRIVER;
}

bool gs_function_matches(gs_api api, const char *name, const char *words) {
  char stem[128] = "^";
  bool is_cut = family_of(api) < HSA;
  while (is_cut && *name && (*name < 'A' || *name > 'Z')) name++;
  size_t length = strcspn(name, is_cut ? "_" : "");
  if (length > sizeof stem - 2) return false;
  memcpy(stem + 1, name, length);
  stem[length + 1] = '$';
  for (size_t word; (word = strcspn(words, " ")); words += word + (words[word] == ' ')) {
    bool excludes = *words == '!';
    if (memmem(stem, length + 2, words + excludes, word - excludes)) return !excludes;
  }
  return false;
}

__attribute__((cold, noinline)) gs_function gs_function_named(gs_api api, const char *name) {
  gs_function function = {.name = gs_intern_constant(name), .api = api};
  // Backwards, so that the first operation is the one that stays.
  for (size_t i = sizeof ROWS / sizeof *ROWS; i--;) {
    const struct row *row = &ROWS[i];
    if (row->family != family_of(api) || !gs_function_matches(api, name, row->words)) continue;
    if (!row->trait) function.operation = row->operation;
    function.traits |= row->trait;
  }
  return function;
}
