/** Numbers in bounded memory, and how the report names and writes them. */
package io.gpuspan.tools.report.figures;
