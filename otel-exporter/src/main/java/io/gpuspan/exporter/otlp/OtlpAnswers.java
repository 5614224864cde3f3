package io.gpuspan.exporter.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.gpuspan.exporter.otlp.ExportFailure.Kind;
import io.gpuspan.model.Redaction;
import io.opentelemetry.sdk.common.export.GrpcStatusCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Locale;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * What a receiver's answer means, by the OTLP specification. The field numbers are those of
 * trace_service.proto, which metrics_service.proto shares, and of google.rpc. Null is success.
 */
final class OtlpAnswers {
  static final String MAY_BE_GRPC =
      "that port may be for gRPC: set OTEL_EXPORTER_OTLP_PROTOCOL=grpc, or use the port for"
          + " OTLP/HTTP, usually 4318";
  static final String MAY_BE_HTTP =
      "that port may be for OTLP/HTTP: set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf, or use the"
          + " port for gRPC, usually 4317";

  static final int GRPC_PREFIX_BYTES = 5;

  private static final Set<Integer> BUSY_HTTP = Set.of(429, 502, 503, 504);
  private static final Set<Integer> BUSY_GRPC = Set.of(1, 4, 10, 11, 14, 15);
  private static final int RESOURCE_EXHAUSTED = 8;

  /** A wait beyond this is more likely a mistake than a plan, and would leave tracing off. */
  private static final long LONGEST_WAIT_S = 300;

  private OtlpAnswers() {}

  static @Nullable ExportFailure ofHttp(HttpAnswer answer, Redaction redaction) {
    String status = "HTTP " + answer.status();
    String type = answer.header("content-type").toLowerCase(Locale.ROOT);
    if (type.startsWith("application/grpc") || !answer.header("grpc-status").isEmpty()) {
      return new ExportFailure(Kind.REFUSED, status, MAY_BE_GRPC);
    }
    boolean isPage = type.startsWith("text/html");
    boolean isText = type.startsWith("text/") || type.contains("json");
    ProtoFields body = new ProtoFields(isText ? new byte[0] : answer.body());
    if (answer.status() / 100 == 2) {
      // Jaeger's UI, for one, answers every path with its first page.
      return isPage && new String(answer.body(), UTF_8).strip().startsWith("<")
          ? new ExportFailure(Kind.REFUSED, status, "a web page, so this is no OTLP endpoint")
          : partialSuccess(body, redaction);
    }
    if (answer.status() / 100 == 3) {
      String place = redaction.apply(Redaction.url(answer.header("location")));
      return new ExportFailure(
          Kind.REFUSED, status, "a redirect" + (place.isEmpty() ? "" : " to " + place));
    }
    String words = body.string(2);
    if (words.isEmpty() && !isPage && (isText || type.isEmpty())) {
      words = new String(answer.body(), UTF_8);
    }
    words = redaction.apply(words);
    return BUSY_HTTP.contains(answer.status())
        ? new ExportFailure(Kind.BUSY, status, words, 0, retryAfterNs(answer.header("retry-after")))
        : new ExportFailure(Kind.REFUSED, status, words);
  }

  static @Nullable ExportFailure ofGrpc(HttpAnswer answer, Redaction redaction) {
    String number = answer.header("grpc-status");
    if (!number.matches("\\d{1,9}")) {
      // A proxy's refusal is plain HTTP too.
      boolean isRefusal = BUSY_HTTP.contains(answer.status()) || answer.status() / 100 == 5;
      return isRefusal || answer.status() == 401 || answer.status() == 403
          ? ofHttp(answer, redaction)
          : new ExportFailure(Kind.REFUSED, "HTTP " + answer.status(), MAY_BE_HTTP);
    }
    int code = Integer.parseInt(number);
    if (code == 0) {
      return partialSuccess(new ProtoFields(grpcMessage(answer.body())), redaction);
    }
    String status = "gRPC " + GrpcStatusCode.fromValue(code);
    String words = redaction.apply(percentDecoded(answer.header("grpc-message")));
    long waitNs = retryInfoNs(answer.header("grpc-status-details-bin"));
    return BUSY_GRPC.contains(code) || (code == RESOURCE_EXHAUSTED && waitNs >= 0)
        ? new ExportFailure(Kind.BUSY, status, words, 0, Math.max(0, waitNs))
        : new ExportFailure(Kind.REFUSED, status, words);
  }

  /** With nothing rejected, the message is a warning. */
  private static @Nullable ExportFailure partialSuccess(ProtoFields response, Redaction redaction) {
    ProtoFields partial = response.message(1);
    long rejected = Math.max(0, partial.integer(1));
    String words = redaction.apply(partial.string(2));
    return rejected == 0 && words.isEmpty()
        ? null
        : new ExportFailure(
            Kind.PARTIAL, "the receiver rejected " + rejected + " of them", words, rejected, 0);
  }

  private static long retryAfterNs(String value) {
    if (value.matches("\\d+")) {
      return bounded(value.length() > 9 ? Long.MAX_VALUE : SECONDS.toNanos(Long.parseLong(value)));
    }
    if (value.isEmpty()) {
      return 0;
    }
    try {
      long until =
          OffsetDateTime.parse(value, DateTimeFormatter.RFC_1123_DATE_TIME).toEpochSecond();
      return bounded(MILLISECONDS.toNanos(SECONDS.toMillis(until) - System.currentTimeMillis()));
    } catch (DateTimeException e) {
      return 0;
    }
  }

  /** Returns -1 if the status has no {@code RetryInfo}. */
  private static long retryInfoNs(String base64) {
    byte[] status;
    try {
      status = Base64.getDecoder().decode(base64);
    } catch (IllegalArgumentException e) {
      return -1;
    }
    for (ProtoFields detail : new ProtoFields(status).messages(3)) {
      if (detail.string(1).endsWith("/google.rpc.RetryInfo")) {
        ProtoFields delay = detail.message(2).message(1);
        return bounded(bounded(SECONDS.toNanos(delay.integer(1))) + bounded(delay.integer(2)));
      }
    }
    return -1;
  }

  private static long bounded(long waitNs) {
    return Math.max(0, Math.min(waitNs, SECONDS.toNanos(LONGEST_WAIT_S)));
  }

  /** A server compresses its answer if the request was. */
  private static byte[] grpcMessage(byte[] body) {
    if (body.length <= GRPC_PREFIX_BYTES) {
      return new byte[0];
    }
    InputStream raw = new ByteArrayInputStream(body, GRPC_PREFIX_BYTES, body.length);
    try (InputStream in = body[0] == 0 ? raw : new GZIPInputStream(raw)) {
      return in.readNBytes(HttpAnswer.MAX_BODY_BYTES);
    } catch (IOException unreadable) {
      return new byte[0];
    }
  }

  private static String percentDecoded(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      return text;
    }
  }
}
