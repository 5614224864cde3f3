package io.gpuspan.exporter.otlp;

import static io.gpuspan.model.AttributeKey.stringKey;
import static java.util.stream.Collectors.toSet;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import java.util.Collections;
import java.util.Set;

/** What a receiver is sent beyond what a file gets, so that Jaeger takes true times as they are. */
final class JaegerHints {
  private static final String THIS_HOST = "127.0.0.1";

  private JaegerHints() {}

  /**
   * A kernel ends after the call that launched it. Jaeger takes that for clock skew, and warns of
   * it or moves the kernel, unless both are known to come from one host. Its UI's API goes by
   * {@code ip}, and its API v3 by any of {@code host.id}, {@code host.ip} and {@code host.name}.
   */
  static Attributes resource(Attributes resource) {
    Attributes.Builder hinted = resource.toBuilder();
    Set<String> names = resource.asMap().keySet().stream().map(AttributeKey::name).collect(toSet());
    if (!names.contains("ip")) {
      hinted.put(stringKey("ip"), THIS_HOST);
    }
    if (Collections.disjoint(names, Set.of("host.id", "host.ip", "host.name"))) {
      hinted.put(stringKey("host.ip"), THIS_HOST);
    }
    return hinted.build();
  }

  /**
   * Jaeger gives a span that marks a moment 1 ns too, but with a warning of a negative duration.
   */
  static long end(Event span) {
    return span.endNs() == span.startNs() ? span.endNs() + 1 : span.endNs();
  }
}
