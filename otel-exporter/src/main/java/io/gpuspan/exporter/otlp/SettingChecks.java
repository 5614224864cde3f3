package io.gpuspan.exporter.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.model.Notices;
import io.gpuspan.model.Redaction;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigProperties;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Holds each standard setting that is used to the specification, which the SDK's reader does not: a
 * bad value gets a warning and counts as not set, as does an empty one, and names have no case.
 */
final class SettingChecks {
  private enum Type {
    /** Such as an endpoint or a certificate. To ignore a bad one would send data astray. */
    TEXT(""),
    BOOLEAN("true or false", "true", "false"),
    DURATION("a number of milliseconds"),
    INTERVAL("a number of milliseconds above 0"),
    RATIO("a number from 0 to 1"),
    PAIRS("a list such as a=1,b=2"),
    HEADERS("a list such as a=1,b=2, with percent-encoded values"),
    PROTOCOL("http/protobuf or grpc", "http/protobuf", "grpc"),
    COMPRESSION("gzip or none", "gzip", "none"),
    TEMPORALITY("cumulative, delta or lowmemory", "cumulative", "delta", "lowmemory"),
    AGGREGATION(
        "explicit_bucket_histogram or " + StandardSettings.EXPONENTIAL,
        "explicit_bucket_histogram",
        StandardSettings.EXPONENTIAL),
    SAMPLER(
        "a known sampler",
        "always_on",
        "always_off",
        "traceidratio",
        "parentbased_always_on",
        "parentbased_always_off",
        "parentbased_traceidratio",
        "jaeger_remote",
        "parentbased_jaeger_remote",
        "xray"),
    /** Any name may be that of an exporter of the application's own. */
    EXPORTERS("");

    final String expected;

    @SuppressWarnings("ImmutableEnumChecker") // it is immutable
    final Set<String> names;

    Type(String expected, String... names) {
      this.expected = expected;
      this.names = Set.of(names);
    }
  }

  private static final Map<String, Type> TYPES = new LinkedHashMap<>();
  private static final String SAMPLER = "otel.traces.sampler";

  static {
    TYPES.put("otel.sdk.disabled", Type.BOOLEAN);
    TYPES.put("otel.service.name", Type.TEXT);
    TYPES.put("otel.resource.attributes", Type.PAIRS);
    TYPES.put(SAMPLER, Type.SAMPLER);
    TYPES.put(SAMPLER + ".arg", Type.RATIO);
    TYPES.put("otel.traces.exporter", Type.EXPORTERS);
    TYPES.put("otel.metrics.exporter", Type.EXPORTERS);
    TYPES.put("otel.bsp.schedule.delay", Type.DURATION);
    TYPES.put("otel.metric.export.interval", Type.INTERVAL);
    TYPES.put(StandardSettings.TEMPORALITY, Type.TEMPORALITY);
    TYPES.put(StandardSettings.AGGREGATION, Type.AGGREGATION);
    for (String signal : List.of("", "traces.", "metrics.")) {
      String prefix = StandardSettings.OTLP + signal;
      TYPES.put(prefix + "protocol", Type.PROTOCOL);
      TYPES.put(prefix + "compression", Type.COMPRESSION);
      TYPES.put(prefix + "timeout", Type.DURATION);
      TYPES.put(prefix + "headers", Type.HEADERS);
      for (String text : List.of("endpoint", "certificate", "client.key", "client.certificate")) {
        TYPES.put(prefix + text, Type.TEXT);
      }
    }
  }

  private SettingChecks() {}

  /** Returns what each setting should be read as, which is null for one that is not set. */
  static Map<String, @Nullable String> check(ConfigProperties raw) {
    Map<String, @Nullable String> checked = new HashMap<>();
    TYPES.forEach(
        (key, type) -> {
          // Other samplers have arguments of their own, which are not used.
          if (type != Type.RATIO || String.valueOf(checked.get(SAMPLER)).endsWith("traceidratio")) {
            String value = check(key, type, raw.getString(key)); // a property hides the variable
            checked.put(
                key, value != null ? value : check(key, type, System.getenv(variable(key))));
          }
        });
    return checked;
  }

  private static @Nullable String check(String key, Type type, @Nullable String given) {
    String value = given == null ? "" : given.strip();
    if (value.isEmpty()) {
      return null;
    }
    String name = value.toLowerCase(Locale.ROOT);
    if (type == Type.EXPORTERS || type.names.contains(name)) {
      return name;
    }
    if (type == Type.PROTOCOL && name.equals("http/json")) {
      Notices.once(key, variable(key) + "=http/json is sent as http/protobuf, on the same port");
      return "http/protobuf";
    }
    return type.names.isEmpty() && isValid(type, value) ? value : ignore(key, type, value);
  }

  private static boolean isValid(Type type, String value) {
    ConfigProperties alone = SdkInternals.setting("it", value);
    try {
      return switch (type) {
        case DURATION -> !alone.getDuration("it", Duration.ZERO).isNegative();
        case INTERVAL -> alone.getDuration("it", Duration.ZERO).toNanos() > 0;
        case RATIO -> Double.parseDouble(value) >= 0 && Double.parseDouble(value) <= 1;
        case PAIRS -> alone.getMap("it") != null;
        case HEADERS ->
            alone.getMap("it").values().stream()
                .allMatch(it -> URLDecoder.decode(it, UTF_8) != null);
        default -> true;
      };
    } catch (ConfigurationException | IllegalArgumentException e) {
      return false;
    }
  }

  private static @Nullable String ignore(String key, Type type, String value) {
    String shown = type == Type.HEADERS ? "it" : "'" + Redaction.text(value) + "'";
    Notices.once(key, "ignoring " + variable(key) + ": " + shown + " is not " + type.expected);
    return null;
  }

  private static String variable(String key) {
    return key.toUpperCase(Locale.ROOT).replace('.', '_');
  }
}
