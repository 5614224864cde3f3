/**
 * Raw records: how a Java call becomes one on the application's thread, and how the drain thread
 * reads records of every layer without allocating.
 */
package io.gpuspan.hooks.record;
