// A library that makes whichever system call the test asks for.
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

int vendor_open(const char *path) { return open(path, O_RDWR); }

int vendor_ioctl(int descriptor, unsigned long request, void *argument) {
  return ioctl(descriptor, request, argument);
}

int vendor_close(int descriptor) { return close(descriptor); }

#ifdef ICD
int clIcdGetPlatformIDsKHR(void) { return 0; }
#endif

#ifdef ROCR
int hsa_amd_memory_pool_allocate(void) { return 0; }

const char *vendor_tools(void) { return getenv("HSA_TOOLS_LIB"); }

const char *vendor_allows_tools(void) { return getenv("HSA_TOOLS_ROCPROFILER_V1_TOOLS"); }
#endif

#ifdef SDK
int rocprofiler_set_api_table(void) { return setenv("HSA_TOOLS_ROCPROFILER_V1_TOOLS", "0", 0); }

void *rocprofiler_configure(void) { return NULL; }
#endif
