/** Follows the application's OpenTelemetry scopes and spans, so that GPU work joins its request. */
package io.gpuspan.agent.binding.otel;
