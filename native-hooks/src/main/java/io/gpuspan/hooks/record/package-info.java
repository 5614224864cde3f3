/**
 * The two sides of the core: how a Java call reaches it on the application's thread, and the
 * batches and metrics that the drain thread takes from it.
 */
package io.gpuspan.hooks.record;
