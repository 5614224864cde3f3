/** Reads the ioctls and opens of GPU device nodes in strace's output. */
package io.gpuspan.tools.read.strace;
