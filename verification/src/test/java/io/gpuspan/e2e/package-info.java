/**
 * The harness of the end-to-end tests, which run the packaged jar in a child JVM. Start at {@link
 * io.gpuspan.e2e.Jvm}. The tests are the {@code *IT} classes of the packages below this one.
 */
package io.gpuspan.e2e;
