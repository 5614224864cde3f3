/**
 * Prepares each event for the tables and findings: its process, its Java line, and the kernel that
 * a copy serves.
 */
package io.gpuspan.tools.report.spans;
