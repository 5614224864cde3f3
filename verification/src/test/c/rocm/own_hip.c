// What hipcc makes of a source file with a kernel in it, and a launch of that kernel.
#include <hip/hip_runtime_api.h>
#include <string.h>

#include "own.h"

void **__hipRegisterFatBinary(const void *wrapper);
void __hipRegisterFunction(void **modules, const void *stub, char *function, const char *name,
                           unsigned thread_limit, void *, void *, void *, void *, int *);

#define TARGET "hipv4-amdgcn-amd-amdhsa--gfx900"

// clang-offload-bundler's format, with one entry.
static struct {
  char magic[24];
  uint64_t entries, offset, bytes, target_length;
  char target[4096 - 56];
  char code[1 << 16];
} bundle __attribute__((aligned(4096))) = {"__CLANG_OFFLOAD_BUNDLE__", 1,      4096, 0,
                                           sizeof TARGET - 1,          TARGET, ""};

static const struct {
  uint32_t magic, version;
  void *bundle, *unused;
} WRAPPER = {0x48495046, 1, &bundle, NULL};

__attribute__((constructor)) static void start_early(void) {
  if (getenv("OWN_STARTS_EARLY")) CHECK(hipInit(0));
}

// Its address stands for the kernel.
static void scale(void) {}

NATIVE(launchWithHip)(JNIEnv *env, jclass owner, jbyteArray code) {
  (void)owner;
  bundle.bytes = (*env)->GetArrayLength(env, code);
  CHECK(bundle.bytes > sizeof bundle.code);
  (*env)->GetByteArrayRegion(env, code, 0, bundle.bytes, (jbyte *)bundle.code);
  __hipRegisterFunction(__hipRegisterFatBinary(&WRAPPER), scale, "_Z5scalePfi", "_Z5scalePfi", -1,
                        NULL, NULL, NULL, NULL, NULL);

  void *values;
  int factor = 2;
  void *arguments[] = {&values, &factor};
  CHECK(hipMalloc(&values, 4096));
  CHECK(hipLaunchKernel(scale, (dim3){2, 3, 1}, (dim3){32, 2, 1}, arguments, 0, NULL));
  CHECK(hipDeviceSynchronize());
  CHECK(hipFree(values));
}
