// A stand-in for broken drivers: as libOpenCL.so.1 it crashes, and as libcuda.so.1 it hangs.
#include <unistd.h>

int clGetPlatformIDs(void) { return *(volatile int *)0; }

int cuDriverGetVersion(void) {
  for (;;) pause();
}
