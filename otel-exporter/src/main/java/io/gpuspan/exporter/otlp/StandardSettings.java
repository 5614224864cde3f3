package io.gpuspan.exporter.otlp;

import io.opentelemetry.common.ComponentLoader;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigProperties;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code OTEL_*} variables and {@code otel.*} properties. */
public final class StandardSettings {
  private static final String OTLP = "otel.exporter.otlp.";
  private static final Map<String, String> DEFAULTS = Map.of(OTLP + "protocol", "http/protobuf");

  static final ComponentLoader COMPONENTS =
      ComponentLoader.forClassLoader(StandardSettings.class.getClassLoader());

  private StandardSettings() {}

  public static ConfigProperties read() {
    return SdkInternals.settings(DEFAULTS, Map.of(), COMPONENTS);
  }

  /** Returns the endpoint that the settings name for {@code traces} or {@code metrics}. */
  public static @Nullable String endpoint(ConfigProperties settings, String signal) {
    String own = settings.getString(OTLP + signal + ".endpoint", "");
    String endpoint = own.isEmpty() ? settings.getString(OTLP + "endpoint", "") : own;
    return endpoint.isEmpty() ? null : endpoint;
  }

  /** Names the given endpoint, or else the standard one, without its password. */
  static String shownEndpoint(@Nullable String endpoint, String signal) {
    String url = endpoint != null ? endpoint : endpoint(read(), signal);
    return url == null ? "the default OTLP endpoint" : url.replaceFirst("//[^/]*@", "//");
  }

  /** Returns the settings of an exporter that makes one attempt, to the endpoint if given one. */
  static ConfigProperties forExporter(
      String signal, @Nullable String endpoint, ComponentLoader components) {
    Map<String, String> overrides = new HashMap<>();
    // The callers retry, since they must be able to stop doing so at exit.
    overrides.put("otel.java.exporter.otlp.retry.disabled", "true");
    if (endpoint != null) {
      ConfigProperties standard = read();
      String protocol =
          standard.getString(
              OTLP + signal + ".protocol", standard.getString(OTLP + "protocol", ""));
      String base = endpoint.replaceFirst("(/v1/traces)?/*$", "");
      overrides.put(
          OTLP + signal + ".endpoint", protocol.equals("grpc") ? base : base + "/v1/" + signal);
    }
    return SdkInternals.settings(DEFAULTS, overrides, components);
  }
}
