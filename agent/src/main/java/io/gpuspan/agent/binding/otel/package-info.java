/** Follows the spans of OpenTelemetry's SDK, so that GPU work counts under its request's name. */
package io.gpuspan.agent.binding.otel;
