/** Sorts entries by time in bounded memory, dates them, and links each to its parent. */
package io.gpuspan.tools.read.timeline;
