/**
 * The way out through the OpenTelemetry SDK: events as spans, the standard {@code OTEL_*} settings,
 * and exporters for files and OTLP receivers.
 */
package io.gpuspan.exporter.otlp;
