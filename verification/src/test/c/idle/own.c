// A JNI library that launches a kernel, for Ways.java.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <jni.h>

JNIEXPORT void JNICALL Java_io_gpuspan_bench_Ways_00024OwnLibrary_launch(JNIEnv *env, jclass type,
                                                                         jlong queue, jlong kernel,
                                                                         jboolean with_event) {
  (void)env, (void)type;
  size_t one = 1;
  cl_event event = NULL;
  clEnqueueNDRangeKernel((cl_command_queue)queue, (cl_kernel)kernel, 1, NULL, &one, &one, 0, NULL,
                         with_event ? &event : NULL);
  if (event) clReleaseEvent(event);
}
