/** Turns the core's batches into spans: whole trees, or summaries of the work left out. */
package io.gpuspan.exporter.batch;
