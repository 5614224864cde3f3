/** The report's tables, one class each. */
package io.gpuspan.tools.report.tables;
