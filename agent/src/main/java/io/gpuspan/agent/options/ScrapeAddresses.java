package io.gpuspan.agent.options;

import io.gpuspan.exporter.settings.ScrapeAddress;
import io.gpuspan.model.Notices;
import org.jspecify.annotations.Nullable;

/** Reads the option {@code prometheus}, and the standard settings that can stand in for it. */
final class ScrapeAddresses {
  private static final String LOOPBACK = "127.0.0.1";
  private static final int STANDARD_PORT = 9464;
  private static final int MAX_PORT = 65_535;

  private ScrapeAddresses() {}

  /** Takes {@code 9464}, {@code :9464}, {@code host:9464} or {@code [::1]:9464}. */
  static ScrapeAddress parse(String text) {
    int colon = text.lastIndexOf(':');
    String host = text.substring(0, Math.max(0, colon));
    Values.require(host.matches("[\\w.-]*|\\[[\\w:.%-]+]"));
    return new ScrapeAddress(host(host), Values.count(text.substring(colon + 1), MAX_PORT), false);
  }

  /** Returns the address of the option, or else that of the standard settings. */
  static ScrapeAddress orStandard(@Nullable ScrapeAddress given, Arguments arguments) {
    int port = standardPort(arguments.standard("otel.exporter.prometheus.port"));
    return given != null
        ? new ScrapeAddress(given.host(), given.port(), given.port() == port)
        : new ScrapeAddress(host(arguments.standard("otel.exporter.prometheus.host")), port, true);
  }

  private static String host(String text) {
    return text.isEmpty() ? LOOPBACK : text.replace("[", "").replace("]", "");
  }

  private static int standardPort(String text) {
    try {
      return text.isEmpty() ? STANDARD_PORT : Values.count(text, MAX_PORT);
    } catch (IllegalArgumentException e) {
      Notices.once(
          "prometheus port",
          "ignoring OTEL_EXPORTER_PROMETHEUS_PORT: '" + text + "' is not a port from 1 to 65535");
      return STANDARD_PORT;
    }
  }
}
