/** The agent's own threads: one drains the records, and others export what it keeps. */
package io.gpuspan.exporter.drain;
