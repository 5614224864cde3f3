/**
 * Reads OTLP JSON, as the agent and the Collector write it, and what Tempo and Jaeger give back.
 */
package io.gpuspan.tools.read.otlp;
