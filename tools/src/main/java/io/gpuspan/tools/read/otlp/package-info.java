/** Reads OTLP JSON, as the agent and the Collector write it. */
package io.gpuspan.tools.read.otlp;
