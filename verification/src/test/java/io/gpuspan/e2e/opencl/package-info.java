/**
 * The OpenCL hooks on PoCL. Most applications here are scenarios of one JNI library, whose source
 * is in {@code src/test/c/opencl}.
 */
package io.gpuspan.e2e.opencl;
