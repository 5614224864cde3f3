/**
 * Puts the core's totals over every operation, sampled or not, into words; and keeps the ledger of
 * what became of each span.
 */
package io.gpuspan.exporter.metrics;
