/**
 * What all of a run's work came to, by its profile or else its metrics. Spans are only examples.
 */
package io.gpuspan.tools.report.totals;
