/**
 * Real releases of HIP, ROCr and libhsakmt under the agent, over the stand-in for the kernel driver
 * in {@code src/test/c/standin}. The {@code *App} classes are what the child JVMs run.
 */
package io.gpuspan.e2e.rocm;
