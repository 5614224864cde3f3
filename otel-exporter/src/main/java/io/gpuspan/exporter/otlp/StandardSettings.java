package io.gpuspan.exporter.otlp;

import io.opentelemetry.common.ComponentLoader;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigProperties;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code OTEL_*} variables and {@code otel.*} properties. */
public final class StandardSettings {
  static final String OTLP = "otel.exporter.otlp.";

  // Constants, so that premain can use them without loading this class.
  public static final String TEMPORALITY = OTLP + "metrics.temporality.preference";
  public static final String AGGREGATION = OTLP + "metrics.default.histogram.aggregation";
  public static final String EXPONENTIAL = "base2_exponential_bucket_histogram";

  static final ComponentLoader COMPONENTS =
      ComponentLoader.forClassLoader(StandardSettings.class.getClassLoader());

  private StandardSettings() {}

  /** Warns of bad values, and leaves them out. */
  public static ConfigProperties read() {
    return SdkInternals.settings(checked(), COMPONENTS);
  }

  private static Map<String, @Nullable String> checked() {
    Map<String, @Nullable String> checked =
        SettingChecks.check(SdkInternals.settings(Map.of(), COMPONENTS));
    checked.putIfAbsent(OTLP + "protocol", "http/protobuf");
    return checked;
  }

  /** Returns the endpoint that the settings name for {@code traces} or {@code metrics}. */
  public static @Nullable String endpoint(ConfigProperties settings, String signal) {
    String own = settings.getString(OTLP + signal + ".endpoint", "");
    String endpoint = own.isEmpty() ? settings.getString(OTLP + "endpoint", "") : own;
    return endpoint.isEmpty() ? null : endpoint;
  }

  /** Names the given endpoint, or else the standard one, without its password or query. */
  static String shownEndpoint(@Nullable String endpoint, String signal) {
    String url = endpoint != null ? endpoint : endpoint(read(), signal);
    return url == null
        ? "the default OTLP endpoint"
        : url.replaceFirst("//[^/]*@", "//").replaceFirst("[?#].*", "");
  }

  /** Returns the settings of an exporter, which sends to the endpoint if given one. */
  static ConfigProperties forExporter(
      String signal, @Nullable String endpoint, ComponentLoader components) {
    Map<String, @Nullable String> overrides = checked();
    // These are for parts of the SDK's exporter that are not used, but it refuses a bad value.
    overrides.put("otel.java.exporter.memory_mode", null);
    overrides.put("otel.experimental.sdk.telemetry.version", null);
    if (endpoint != null) {
      ConfigProperties standard = SdkInternals.settings(overrides, components);
      String protocol =
          standard.getString(
              OTLP + signal + ".protocol", standard.getString(OTLP + "protocol", ""));
      String base = endpoint.replaceFirst("(/v1/traces)?/*$", "");
      overrides.put(
          OTLP + signal + ".endpoint", protocol.equals("grpc") ? base : base + "/v1/" + signal);
    }
    return SdkInternals.settings(overrides, components);
  }
}
