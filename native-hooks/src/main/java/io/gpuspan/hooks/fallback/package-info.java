/**
 * Records the Java layer alone, where the native library cannot load. It has a rule of its own, in
 * docs/sampling.md, and favours brevity over speed.
 */
package io.gpuspan.hooks.fallback;
