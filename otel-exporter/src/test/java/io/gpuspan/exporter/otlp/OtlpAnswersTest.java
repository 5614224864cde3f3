package io.gpuspan.exporter.otlp;

import static io.gpuspan.model.Redaction.OF_URLS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.exporter.otlp.ExportFailure.Kind;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OtlpAnswersTest {
  private static final long SECOND = 1_000_000_000;

  private static ExportFailure http(int status, String header, String value, String body) {
    return OtlpAnswers.ofHttp(
        new HttpAnswer(status, Map.of(header, value), body.getBytes(UTF_8)), OF_URLS);
  }

  @ParameterizedTest
  @CsvSource({"7, 7", "0, 0", "-3, 0", "soon, 0", "86400, 300", "99999999999999999999, 300"})
  void aRequestedRestIsBounded(String value, long seconds) {
    assertThat(http(429, "retry-after", value, "").retryAfterNs()).isEqualTo(seconds * SECOND);
  }

  @Test
  void aRedirectIsShownWithoutItsCredentials() {
    assertThat(http(302, "location", "https://me:secret@host/in?secret", ""))
        .hasToString("HTTP 302 (a redirect to https://host/in)");
  }

  @Test
  void aRestMayEndAtADate() {
    OffsetDateTime now = OffsetDateTime.now(ZoneOffset.UTC);
    String later = DateTimeFormatter.RFC_1123_DATE_TIME.format(now.plus(Duration.ofHours(1)));
    String earlier = DateTimeFormatter.RFC_1123_DATE_TIME.format(now.minus(Duration.ofHours(1)));

    assertThat(http(503, "retry-after", later, "").retryAfterNs()).isEqualTo(300 * SECOND);
    assertThat(http(503, "retry-after", earlier, "").retryAfterNs()).isZero();
  }

  @Test
  void aWebPageIsNoSuccess() {
    assertThat(http(200, "content-type", "text/html", "<html>").kind()).isEqualTo(Kind.REFUSED);
    assertThat(http(200, "content-type", "text/html", "OK")).isNull();
    assertThat(http(200, "content-type", "application/json", "{}")).isNull();
  }

  @Test
  void aReceiversWordsAreInertAndShort() {
    String words =
        http(400, "content-type", "text/plain", "a\033[2J\nb" + "c".repeat(9000)).detail();

    assertThat(words).startsWith("a [2J bc").endsWith("...").hasSizeLessThan(500);
  }

  @Test
  void exhaustionIsFinalUnlessTheReceiverSaysWhenToReturn() {
    HttpAnswer answer =
        new HttpAnswer(200, Map.of("grpc-status", "8", "grpc-message", "too%20big"), new byte[0]);

    assertThat(OtlpAnswers.ofGrpc(answer, OF_URLS))
        .isEqualTo(new ExportFailure(Kind.REFUSED, "gRPC RESOURCE_EXHAUSTED", "too big"));
  }

  @Test
  void noBodyMakesItThrow() {
    Random random = new Random(1);
    for (int i = 0; i < 5000; i++) {
      byte[] body = new byte[random.nextInt(40)];
      random.nextBytes(body);
      String details = Base64.getEncoder().encodeToString(body);

      ExportFailure partial = OtlpAnswers.ofHttp(new HttpAnswer(200, Map.of(), body), OF_URLS);
      ExportFailure busy =
          OtlpAnswers.ofGrpc(
              new HttpAnswer(
                  200, Map.of("grpc-status", "14", "grpc-status-details-bin", details), body),
              OF_URLS);

      assertThat(partial == null ? 0 : partial.lostOf(10)).isBetween(0L, 10L);
      assertThat(busy.retryAfterNs()).isBetween(0L, 300 * SECOND);
    }
  }

  @Test
  void pausesGrowAndVary() {
    long[] pauses = LongStream.generate(() -> Backoff.pauseNs(SECOND, 2)).limit(100).toArray();

    assertThat(LongStream.of(pauses).distinct())
        .hasSizeGreaterThan(50)
        .allMatch(ns -> ns >= 2.8 * SECOND && ns <= 5.2 * SECOND);
  }
}
