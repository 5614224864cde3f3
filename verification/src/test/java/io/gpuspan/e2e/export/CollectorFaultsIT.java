package io.gpuspan.e2e.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.gpuspan.e2e.Accounts;
import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Receiver;
import io.gpuspan.e2e.Result;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A collector in trouble costs spans and nothing else. Each application makes more spans than its
 * heap could hold, so it would fail if they piled up.
 */
@Execution(CONCURRENT)
class CollectorFaultsIT {
  private static final int LAUNCHES = 60_000;

  @OnEachJdk
  void absent(Jdk jdk) {
    Receiver closed = new HttpReceiver();
    closed.close();

    Result result = flood(jdk, closed).run();

    assertThat(assertUnharmed(result).exported()).isZero();
    assertOneComplaint(result, closed);
  }

  @ParameterizedTest
  @CsvSource({"JDK17, 429", "JDK25, 429", "JDK17, 503", "JDK25, 503"})
  void refusing(Jdk jdk, int status) {
    try (Receiver receiver = new HttpReceiver().answer(status, Duration.ZERO);
        Child child = flood(jdk, receiver).start()) {
      child.awaitThat("it tries again", () -> receiver.requests().size() > 1);
      Result result = child.await();

      assertThat(assertUnharmed(result).exported()).isZero();
      assertOneComplaint(result, receiver);
    }
  }

  @OnEachJdk
  void neverAnswering(Jdk jdk) {
    try (Receiver receiver = new HttpReceiver().answer(200, Duration.ofDays(1));
        // Only the agent's own bound on the last flush can end this JVM.
        Child child = flood(jdk, receiver).env("OTEL_EXPORTER_OTLP_TIMEOUT", "1h").start()) {
      child.awaitThat("it sends", () -> !receiver.requests().isEmpty());
      Result result = child.await();

      assertThat(assertUnharmed(result).exported()).isZero();
      assertOneComplaint(result, receiver);
    }
  }

  @OnEachJdk
  void slow(Jdk jdk) {
    try (Receiver receiver = new HttpReceiver().answer(200, Duration.ofSeconds(1));
        Child child = flood(jdk, receiver).start()) {
      child.awaitThat("some spans arrive", () -> !receiver.spans().isEmpty());
      Accounts accounts = assertUnharmed(child.await());

      assertThat(accounts.exported()).isBetween(1L, (long) receiver.spans().size());
      receiver.spans().assertContract();
    }
  }

  @Test
  void aBacklogIsSentOverSeveralConnections() {
    try (HttpReceiver receiver = new HttpReceiver();
        Child child =
            Jvm.app(Jdk.JDK17, Workload.class, "first:3")
                .exportTo(receiver)
                .withMetrics()
                .option("sample", "all")
                .env("OTEL_EXPORTER_OTLP_TIMEOUT", "1h")
                .start()) {
      child.awaitThat("a request is answered", () -> !receiver.spans().isEmpty());
      receiver.answer(200, Duration.ofDays(1));
      child.send("second:30000");
      child.awaitThat("it opens another connection", () -> receiver.connections() > 1);
      receiver.answer(200, Duration.ZERO);
      child.awaitThat("the work is done", () -> child.stdout().contains("done second"));
      Accounts accounts = Accounts.assertBalanced(child.await().assertSuccess());

      assertThat(receiver.spans().size()).isGreaterThanOrEqualTo((int) accounts.exported());
    }
  }

  @OnEachJdk
  void comingBack(Jdk jdk) {
    Receiver closed = new HttpReceiver();
    closed.close();
    try (Child child =
        Jvm.app(jdk, Workload.class, "first:3").exportTo(closed).withMetrics().start()) {
      child.awaitThat("it complains", () -> child.stderr().contains(closed.url()));

      try (Receiver receiver = new HttpReceiver(closed.port())) {
        child.send("second:3");
        child.awaitThat("export resumes", () -> receiver.spans().named("second").size() == 3);
        Accounts accounts = Accounts.assertBalanced(child.await().assertSuccess());

        assertThat(receiver.spans().assertContract()).hasSize((int) accounts.exported());
      }
    }
  }

  private static Jvm flood(Jdk jdk, Receiver receiver) {
    return Jvm.app(jdk, Workload.class, "first:" + LAUNCHES)
        .exportTo(receiver)
        .withMetrics()
        .option("sample", "all")
        .option("buffer", "4m")
        .flags("-Xmx32m", "-XX:+ExitOnOutOfMemoryError");
  }

  private static Accounts assertUnharmed(Result result) {
    assertThat(result.assertSuccess().stdout()).isEqualTo("done first:" + LAUNCHES + "\n");
    assertThat(result.stderr()).doesNotContain("\tat ", "io.opentelemetry");
    assertThat(result.notices()).doesNotHaveDuplicates().hasSizeBetween(1, 5);
    Accounts accounts = Accounts.assertBalanced(result);
    assertThat(accounts.dropped().total()).isPositive();
    return accounts;
  }

  private static void assertOneComplaint(Result result, Receiver receiver) {
    assertThat(result.notices())
        .as("%s", result)
        .filteredOn(line -> line.contains(receiver.url()))
        .hasSize(1);
  }
}
