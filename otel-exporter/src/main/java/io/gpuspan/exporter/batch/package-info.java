/** Files each thread's records in batches, and decodes the kept ones into events. */
package io.gpuspan.exporter.batch;
