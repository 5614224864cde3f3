/**
 * Writes events in the formats of other tools: OTLP, Perfetto, rocprof's CSV, roctracer's text,
 * folded stacks and pprof. Each writer is an event sink that flushes its stream at the end and
 * leaves it open.
 */
package io.gpuspan.tools.write;
