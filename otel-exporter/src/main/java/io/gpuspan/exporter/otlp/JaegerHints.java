package io.gpuspan.exporter.otlp;

import static io.gpuspan.model.AttributeKey.stringKey;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a receiver is sent beyond what a file gets, so that Jaeger takes true times as they are.
 *
 * <p>A kernel ends after the call that launched it. Jaeger takes that for clock skew, and warns of
 * it or moves the kernel, unless both are known to come from one host. It only compares texts:
 * those of {@code host.id}, {@code host.ip} or {@code host.name}, but in its UI's API before
 * version 2.15 those of {@code ip} alone.
 */
final class JaegerHints {
  private static final AttributeKey<String> IP = stringKey("ip");
  private static final String UNKNOWN = "unknown";

  private JaegerHints() {}

  /** Adds this machine's address, unless the user has given one. */
  static Attributes ofThisHost(Attributes resource) {
    return first(resource, "ip", "host.ip") != null
        ? resource
        : resource.toBuilder().put(IP, HostAddress.in(new File("/proc/net")).orElse(null)).build();
  }

  /** Adds only what the resource itself says, since it may be that of another machine. */
  static Attributes resource(Attributes resource) {
    Attributes.Builder hinted = resource.toBuilder();
    String host = first(resource, "host.ip", "host.name", "host.id");
    if (first(resource, "ip") == null) {
      hinted.put(IP, Objects.requireNonNullElse(host, UNKNOWN));
    }
    if (host == null) {
      hinted.put(stringKey("host.id"), Objects.requireNonNullElse(first(resource, "ip"), UNKNOWN));
    }
    return hinted.build();
  }

  /** Returns the first of these attributes that has a value. Of a list, that is its first item. */
  private static @Nullable String first(Attributes resource, String... names) {
    for (String name : names) {
      for (Map.Entry<AttributeKey<?>, Object> attribute : resource.asMap().entrySet()) {
        Object value = attribute.getValue();
        List<?> items = value instanceof List<?> list ? list : List.of(value);
        if (attribute.getKey().name().equals(name) && !items.isEmpty() && !"".equals(value)) {
          return items.get(0).toString();
        }
      }
    }
    return null;
  }

  /**
   * Jaeger gives a span that marks a moment 1 ns too, but with a warning of a negative duration.
   */
  static long end(Event span) {
    return span.endNs() == span.startNs() ? span.endNs() + 1 : span.endNs();
  }
}
