/** The options that choose which work becomes spans. The core applies them as work begins. */
package io.gpuspan.exporter.sampling;
