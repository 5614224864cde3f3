package io.gpuspan.e2e;

import io.opentelemetry.proto.metrics.v1.ResourceMetrics;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * An OTLP collector on a free loopback port: an {@link HttpReceiver} or a {@link GrpcReceiver}.
 *
 * <pre>{@code
 * try (Receiver receiver = new HttpReceiver()) {
 *   Jvm.app(jdk, Transpose.class).exportTo(receiver).run().assertSuccess();
 *   receiver.spans().assertContract();
 * }
 * }</pre>
 */
public abstract sealed class Receiver implements AutoCloseable permits HttpReceiver, GrpcReceiver {
  /** A request, accepted or not. Header names are in lower case. */
  public record Request(String path, Map<String, String> headers) {}

  final List<Request> requests = new CopyOnWriteArrayList<>();
  final List<ResourceSpans> spans = new CopyOnWriteArrayList<>();
  final List<ResourceMetrics> metrics = new CopyOnWriteArrayList<>();

  public abstract int port();

  /** Returns the OTLP base URL. */
  public String url() {
    return "http://127.0.0.1:" + port();
  }

  /** Returns the requests so far. */
  public List<Request> requests() {
    return List.copyOf(requests);
  }

  /** Returns the spans accepted so far. */
  public Spans spans() {
    return Spans.of(List.copyOf(spans));
  }

  /** Returns the metrics accepted so far. */
  public Metrics metrics() {
    return Metrics.of(List.copyOf(metrics));
  }

  @Override
  public abstract void close();
}
