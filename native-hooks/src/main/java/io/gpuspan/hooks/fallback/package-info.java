/**
 * Records the Java layer alone, where the native library cannot load. It follows the rules of
 * {@code record/} in C as far as they apply without native calls, and favours brevity over speed.
 */
package io.gpuspan.hooks.fallback;
