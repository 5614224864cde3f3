/** What waits for one destination, in bounded memory, and when it is tried again. */
package io.gpuspan.exporter.queues;
