package io.gpuspan.exporter.settings;

/**
 * Where Prometheus can scrape the metrics.
 *
 * @param host a name or an address, without brackets
 * @param isStandard whether the standard settings name this port, so that an OpenTelemetry agent or
 *     SDK in the JVM will want it too
 */
public record ScrapeAddress(String host, int port, boolean isStandard) {
  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
