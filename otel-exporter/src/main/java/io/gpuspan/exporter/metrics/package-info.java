/**
 * Totals over every operation, sampled or not, and the ledger of what became of each span. They are
 * kept by the ids in the raw records, so counting makes no garbage.
 */
package io.gpuspan.exporter.metrics;
