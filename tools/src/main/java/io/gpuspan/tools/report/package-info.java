/**
 * Explains a trace: {@link io.gpuspan.tools.report.Reporter} folds any number of events, in bounded
 * memory, into tables and findings. Each table and each kind of finding is one small class.
 */
package io.gpuspan.tools.report;
