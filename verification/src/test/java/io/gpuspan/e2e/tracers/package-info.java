/** Applications whose spans are not in OpenTelemetry's default storage, or are Micrometer's. */
package io.gpuspan.e2e.tracers;
