package io.gpuspan.e2e.sampling;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Accounts;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A request has all of its GPU spans, or a summary of those that it lacks. */
class RequestsIT {
  private static Jvm shop(Jdk jdk, Object... arguments) {
    return Jvm.app(jdk, Shop.class, arguments).withOpenTelemetry();
  }

  private static long launchesIn(List<Span> trace, String layer) {
    return trace.stream()
        .filter(span -> span.layer().equals(layer) && "launch".equals(span.operation()))
        .count();
  }

  private static long summed(List<Span> trace, String what) {
    return trace.stream()
        .mapToLong(span -> (Long) span.attributes().getOrDefault("gpu.summary." + what, 0L))
        .sum();
  }

  /** Returns how many of the requests, each of 12 launches, have their spans. */
  private static int assertWholeOrSummarised(Result result, String layer) {
    Map<String, List<Span>> traces = result.spans().stream().collect(groupingBy(Span::traceId));
    int whole = 0;
    for (String id : result.stdout().lines().toList()) {
      List<Span> trace = traces.getOrDefault(id, List.of());
      boolean isWhole = launchesIn(trace, layer) > 0;
      whole += isWhole ? 1 : 0;
      assertThat(launchesIn(trace, layer)).as("%s", trace).isEqualTo(isWhole ? 12 : 0);
      assertThat(summed(trace, "launches")).as("%s", trace).isEqualTo(isWhole ? 0 : 12);
      assertThat(summed(trace, "copies")).isEqualTo(isWhole ? 0 : 3);
      assertThat(summed(trace, "blocked_ns") > 0).isEqualTo(!isWhole);
    }
    return whole;
  }

  /** Checks a run of 3,000 requests under the default sampling, and returns its summaries. */
  private static Spans assertRateLimited(Result result) {
    // The first 20,000 spans are free, and a request has 45.
    assertThat(assertWholeOrSummarised(result, "device")).isBetween(20_000 / 46, 2900);
    assertThat(result.notices()).isEmpty();
    Spans summaries = result.spans().named("GPU summary");
    assertThat(summed(summaries, "copy_bytes"))
        .isEqualTo(summed(summaries, "copies") * Shop.DOWNLOAD_BYTES);
    assertThat(summaries).allMatch(span -> !span.parentId().isEmpty());
    return summaries;
  }

  @OnEachJdk
  void eachRequestIsWholeOrSummarised(Jdk jdk) {
    Result result = shop(jdk, 3000, 4).run().assertSuccess();

    assertRateLimited(result);
    assertThat(Jvm.command(jdk, "report", result.spansFile()).run().assertSuccess().stdout())
        .contains("tick");
  }

  @OnEachJdk
  void withMetricsEachSummaryHasItsDeviceTime(Jdk jdk) {
    Result result = shop(jdk, 3000, 4).withMetrics().run().assertSuccess();

    assertThat(assertRateLimited(result))
        .allMatch(span -> span.number("gpu.summary.device_ns") > 0);
    assertThat(Accounts.assertAddsUp(result).dropped().total()).isZero();
    assertThat(result.metrics().named("gpu.kernel.duration").count()).isEqualTo(3000 * 12);
  }

  @Test
  void withoutMetricsTheDeviceIsNotTimedForASummary() {
    Result result = shop(Jdk.JDK17, 3000, 4).option("sample", "rate:1").run();

    assertThat(assertWholeOrSummarised(result.assertSuccess(), "device")).isBetween(1, 300);
    Spans summaries = result.spans().named("GPU summary");
    assertThat(summaries.get(summaries.size() - 1).attributes())
        .doesNotContainKey("gpu.summary.device_ns");
  }

  @Test
  void soItIsWithoutTheNativeLibrary() {
    Result result =
        shop(Jdk.JDK17, 500, 4)
            .withMetrics()
            .flags("-Dgpuspan.tmpdir=absent")
            .option("sample", "rate:5")
            .run();

    assertThat(result.assertSuccess().notices()).singleElement().asString().contains("Java layer");
    assertThat(assertWholeOrSummarised(result, "java")).isBetween(4, 400);
    assertThat(Accounts.assertAddsUp(result).dropped().total()).isZero();
  }

  @Test
  void aVeryLargeRequestKeepsItsStartAndSummarisesTheRest() {
    Result result = shop(Jdk.JDK17, 1, 10_000).run().assertSuccess();

    Spans trace = result.spans().where(span -> result.stdout().contains(span.traceId()));
    assertThat(launchesIn(trace, "device")).isBetween(3000L, 8000L);
    assertThat(launchesIn(trace, "device") + summed(trace, "launches")).isEqualTo(30_000);
    Spans calls = trace.layer("java");
    assertThat(trace.named("GPU summary").get(0).start())
        .isGreaterThan(calls.get(calls.size() - 1).start());
  }

  @Test
  void aSlowEndpointGetsSummariesOfWhatOnlyTheFileHadRoomFor() {
    try (HttpReceiver slow = new HttpReceiver().answer(200, Duration.ofMillis(30))) {
      Result result =
          shop(Jdk.JDK17, 1000, 4)
              .exportTo(slow)
              .option("file", "spans.jsonl")
              .option("sample", "all")
              .option("buffer", "2m")
              .run()
              .assertSuccess();

      assertThat(result.spans()).isNotEmpty();
      Spans received = slow.spans();
      assertThat(summed(received, "launches")).isPositive();
      for (Spans spans : List.of(received, result.spans())) {
        for (List<Span> trace : spans.stream().collect(groupingBy(Span::traceId)).values()) {
          assertThat(launchesIn(trace, "api") + summed(trace, "launches")).isLessThanOrEqualTo(12);
        }
      }
    }
  }

  @Test
  void withMetricsAloneNoSpanIsDropped() {
    try (HttpReceiver unused = new HttpReceiver()) {
      Result result =
          shop(Jdk.JDK17, 1, 6000)
              .withoutOption("file")
              .withMetrics()
              .env("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", unused.url())
              .env("OTEL_TRACES_EXPORTER", "none")
              .option("methods", Shop.class.getName() + "#stage")
              .run()
              .assertSuccess();

      assertThat(unused.spans()).isEmpty();
      assertThat(Accounts.assertAddsUp(result).dropped().total()).isZero();
      assertThat(result.metrics().named("gpu.kernel.duration").count()).isEqualTo(18_000);
    }
  }

  @Test
  void theLargestBatchIsExportedFromASmallHeap() {
    Result result =
        shop(Jdk.JDK17, 1, 6000)
            .option("methods", Shop.class.getName() + "#stage")
            .flags("-Xmx16m", "-XX:+ExitOnOutOfMemoryError")
            .run()
            .assertSuccess();

    Spans trace = result.spans().where(span -> result.stdout().contains(span.traceId()));
    assertThat(launchesIn(trace, "device")).isGreaterThanOrEqualTo(4990);
    assertThat(launchesIn(trace, "device") + summed(trace, "launches")).isEqualTo(18_000);
  }

  @Test
  void aFailureInEachBatchDoesNotLiftTheLimit() {
    Result result =
        shop(Jdk.JDK17, 30, 600, "failing").option("sample", "off").run().assertSuccess();

    Spans spans = result.spans();
    assertThat(spans.layer("api").with("error.type", "CL_INVALID_ARG_INDEX")).hasSize(90);
    assertThat(launchesIn(spans, "api") + summed(spans, "launches")).isEqualTo(90 * 600);
    double seconds = (spans.get(spans.size() - 1).start() - spans.get(0).start()) / 1e9;
    assertThat(spans.size()).isLessThan(8000 + (int) (1000 * (seconds + 1)));
  }
}
