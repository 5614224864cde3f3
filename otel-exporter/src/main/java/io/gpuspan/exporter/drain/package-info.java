/** The drain thread, which takes the kept batches and gives each destination its share. */
package io.gpuspan.exporter.drain;
