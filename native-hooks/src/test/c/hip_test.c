// What no tested HIP does over the stand-in, such as making a mipmapped array. MemoryKindsIT has
// the rest.
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "backends/rocm/hip/abi.h"
#include "interpose/backend.h"
#include "record/settings.h"
#include "support/reader.h"
#include "support/run.h"

enum { FLOAT = 32, INVALID_VALUE = 1 };

extern const gs_provider gs_hip_provider;

static int result;

// Puts `real` behind a wrapper, and returns the wrapper.
static void *wrap(const char *name, void *real) {
  for (size_t i = 0; i < gs_hip_provider.hook_count; i++) {
    const gs_hook *hook = &gs_hip_provider.hooks[i];
    if (strcmp(hook->name, name)) continue;
    *hook->real = real;
    return hook->wrapper;
  }
  abort();
}
#define WRAP(name, real) ((__typeof__(&real))wrap(#name, real))

static int make(void **out) {
  static char handles[8], *next = handles;
  if (!result) *out = next++;
  return result;
}

static int from_channels(void **out, gs_channels *channels, gs_extent extent, unsigned levels,
                         unsigned flags) {
  (void)channels, (void)extent, (void)levels, (void)flags;
  return make(out);
}

static int from_description(void **out, gs_3d_array *array, unsigned levels) {
  (void)array, (void)levels;
  return make(out);
}

static int create(void **out, size_t bytes, void *properties, unsigned long long flags) {
  (void)bytes, (void)properties, (void)flags;
  return make(out);
}

static int destroy(void *handle) {
  (void)handle;
  return result;
}

static int get_version(int *version) {
  *version = 70200000;
  return 0;
}

static void a_mipmapped_array_holds_all_of_its_levels(void) {
  start_recording(ALL_LAYERS, 1 << 20, ",");
  void *flat, *layered;
  WRAP(hipMallocMipmappedArray, from_channels)
  (&flat, &(gs_channels){16, 16, 0, 0}, (gs_extent){8, 2, 0}, 4, 0);
  assert(memory_allocated(GS_HIP) == 4 * (16 + 4 + 2 + 1));

  gs_3d_array layers = {4, 4, 6, FLOAT, 1, GS_ARRAY_LAYERED};
  WRAP(hipMipmappedArrayCreate, from_description)(&layered, &layers, 2);
  WRAP(hipFreeMipmappedArray, destroy)(flat);
  assert(memory_allocated(GS_HIP) == 4 * 6 * (16 + 4));

  result = INVALID_VALUE;
  WRAP(hipMipmappedArrayCreate, from_description)(&flat, &layers, 2);
  WRAP(hipMipmappedArrayDestroy, destroy)(layered);
  assert(memory_allocated(GS_HIP) == 4 * 6 * (16 + 4));

  result = 0;
  WRAP(hipMipmappedArrayDestroy, destroy)(layered);
  assert(memory_allocated(GS_HIP) == 0);
}

static void a_volume_shrinks_in_depth_and_a_cube_does_not(void) {
  assert(gs_bytes_of_3d_array(&(gs_3d_array){4, 4, 6, FLOAT, 1, 0}, 3) == 4 * (96 + 12 + 1));
  gs_3d_array cube = {4, 4, 6, FLOAT, 1, GS_ARRAY_CUBEMAP};
  assert(gs_bytes_of_3d_array(&cube, 3) == 4 * 6 * (16 + 4 + 1));
  assert(gs_bytes_of_3d_array(&cube, 0) == 4 * 6 * 16);
}

static void an_array_that_makes_no_sense_has_no_size(void) {
  assert(!gs_bytes_of_array(NULL) && !gs_bytes_of_3d_array(NULL, 1));
  assert(!gs_bytes_of_array(&(gs_array){4, 4, 77, 1}));
  assert(!gs_bytes_of_array(&(gs_array){0, 4, FLOAT, 1}));
  assert(!gs_bytes_of_array(&(gs_array){SIZE_MAX / 2, 3, FLOAT, 1}));
  assert(!gs_bytes_of_3d_array(&(gs_3d_array){4, 4, 4, FLOAT, 1, 0}, UINT32_MAX));
  assert(!gs_bytes_of_channels(&(gs_channels){-8, 0, 0, 0}, (gs_extent){4, 0, 0}, 1, 0));
}

static void virtual_memory_on_the_host_is_not_the_gpus(void) {
  start_recording(ALL_LAYERS, 1 << 20, ",");
  wrap("hipRuntimeGetVersion", get_version);
  void *handle;
  WRAP(hipMemCreate, create)(&handle, 4096, (int[]){1, 0, GS_HIP_LOCATION_DEVICE, 0}, 0);
  WRAP(hipMemCreate, create)(&handle, 8192, (int[]){1, 0, GS_HIP_LOCATION_DEVICE + 1, 0}, 0);
  assert(memory_allocated(GS_HIP) == 4096);
}

static void virtual_memory_without_a_handle_of_rocrs_ends_with_its_release(void) {
  start_recording(ALL_LAYERS, 1 << 20, ",");
  wrap("hipRuntimeGetVersion", get_version);
  void *handle;
  WRAP(hipMemCreate, create)(&handle, 4096, (int[]){1, 0, GS_HIP_LOCATION_DEVICE, 0}, 0);
  assert(memory_allocated(GS_HIP) == 4096);
  WRAP(hipMemRelease, destroy)(handle);
  assert(memory_allocated(GS_HIP) == 0);
}

static int launch(void *kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                  unsigned bz, unsigned lds, void *stream, void **values, void **extra) {
  (void)kernel, (void)gx, (void)gy, (void)gz, (void)bx, (void)by, (void)bz, (void)lds;
  (void)stream, (void)values, (void)extra;
  return result;
}

static const char *name_of(void *kernel) { return kernel; }

static void launches_are_in_the_profile_without_the_hsa_layer(void) {
  start_recording(ALL_LAYERS, 1 << 20, ",");
  gs_profiles = true;
  wrap("hipKernelNameRef", name_of);
  for (int i = 0; i < 4; i++) {
    result = i ? 0 : INVALID_VALUE;
    WRAP(hipModuleLaunchKernel, launch)("blur", 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
  }
  gs_estimate estimate;
  assert(gs_row_count(GS_COMMAND_ROWS) == 1 && gs_take_estimate(1, &estimate));
  assert(is_text(gs_row_at(GS_COMMAND_ROWS, 1)->key.words[2], "blur"));
  assert(estimate.count == 3 && !estimate.ns);
}

int main(void) {
  RUN(a_mipmapped_array_holds_all_of_its_levels);
  RUN(a_volume_shrinks_in_depth_and_a_cube_does_not);
  RUN(an_array_that_makes_no_sense_has_no_size);
  RUN(virtual_memory_on_the_host_is_not_the_gpus);
  RUN(virtual_memory_without_a_handle_of_rocrs_ends_with_its_release);
  RUN(launches_are_in_the_profile_without_the_hsa_layer);
  return summarise_tests();
}
