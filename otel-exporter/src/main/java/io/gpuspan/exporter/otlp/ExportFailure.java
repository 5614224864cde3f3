package io.gpuspan.exporter.otlp;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Why an export failed, and whether the same request may succeed later. */
public record ExportFailure(String message, boolean retryable) {
  // The answers that the OTLP specification says to retry.
  private static final Set<Integer> RETRYABLE_HTTP = Set.of(429, 502, 503, 504);
  private static final Set<Integer> RETRYABLE_GRPC = Set.of(1, 4, 8, 10, 11, 14, 15);

  static @Nullable ExportFailure ofHttp(int status) {
    return status / 100 == 2
        ? null
        : new ExportFailure("HTTP " + status, RETRYABLE_HTTP.contains(status));
  }

  static @Nullable ExportFailure ofGrpc(int status, String name) {
    return status == 0 ? null : new ExportFailure("gRPC " + name, RETRYABLE_GRPC.contains(status));
  }

  static ExportFailure of(Throwable problem, boolean retryable) {
    Throwable cause = problem.getCause();
    if (cause != null) {
      return of(cause, retryable);
    }
    String message = problem.getMessage();
    return new ExportFailure(
        message == null ? problem.getClass().getSimpleName() : message, retryable);
  }
}
