package io.gpuspan.e2e.export;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Accounts;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import java.time.Duration;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Metrics are exact, however many threads there are and whatever becomes of the spans. */
class CrowdIT {
  private static Accounts assertExact(Result result, int launches) {
    assertThat(result.assertSuccess().metrics().named("gpu.kernel.duration").count())
        .isEqualTo(launches);
    assertThat(result.metrics().named("gpu.memory.allocated").points())
        .singleElement()
        .matches(point -> point.value() == 0);
    return Accounts.assertAddsUp(result);
  }

  /** Runs it with the defaults, which time few of the commands, and then with metrics. */
  private static void assertNothingIsLost(Supplier<Jvm> crowd, int launches) {
    Result plain = crowd.get().run().assertSuccess();
    assertThat(plain.notices()).isEmpty();
    assertThat(plain.spans().assertContract().layer("device")).isNotEmpty();

    Result result = crowd.get().withMetrics().run();
    assertThat(assertExact(result, launches).dropped().points()).isEmpty();
    assertThat(result.notices()).isEmpty();
  }

  @OnEachJdk
  void sixtyFourBusyThreads(Jdk jdk) {
    assertNothingIsLost(() -> Jvm.app(jdk, Crowd.class, "platform", 64, 1000), 64_000);
  }

  @Test
  void whileSpansAreLostInASmallHeap() {
    Result result =
        Jvm.app(Jdk.JDK17, Crowd.class, "platform", 64, 2000)
            .withMetrics()
            .option("sample", "all")
            .option("buffer", "1m")
            .flags("-Xmx32m", "-XX:+ExitOnOutOfMemoryError")
            .run();

    assertThat(assertExact(result, 128_000).dropped().total()).isPositive();
    result.spans().assertContract();
  }

  @Test
  void aFullQueueBlamesTheHeapIfThatIsItsLimit() {
    try (HttpReceiver stuck = new HttpReceiver().answer(200, Duration.ofSeconds(2))) {
      Result result =
          Jvm.app(Jdk.JDK17, Crowd.class, "platform", 4, 10_000)
              .withMetrics()
              .exportTo(stuck)
              .option("sample", "all")
              .flags("-Xmx32m", "-XX:+ExitOnOutOfMemoryError")
              .run();

      assertExact(result, 40_000);
      assertThat(result.notices()).anyMatch(line -> line.matches(".*queue_full.*raise -Xmx"));
    }
  }

  @Test
  void threeThousandLivePlatformThreads() {
    assertNothingIsLost(() -> Jvm.app(Jdk.JDK17, Crowd.class, "platform", 3000, 1), 3000);
  }

  @Test
  void aHundredThousandParkedVirtualThreadsFitTheHeapThatTheyFitBare() {
    assertNothingIsLost(
        () ->
            Jvm.app(Jdk.JDK25, Crowd.class, "virtual", 100_000, 1)
                .flags("-Xmx160m", "-XX:+ExitOnOutOfMemoryError"),
        100_000);
  }
}
