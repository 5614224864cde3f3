/** The Java face of the native library: loading it, and calling it through JNI. */
package io.gpuspan.hooks;
