package io.gpuspan.e2e.export;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuspan.e2e.Accounts;
import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** libfaketime steps the child's wall clock a day forward, then two days back. */
class WallClockIT {
  private static final long DAY = 86_400;

  /** In seconds: far less than a step, and far more than a test takes. */
  private static final long SLACK = 3_600;

  @OnEachJdk
  void spansFollowTheClockAndKeepTheirLength(Jdk jdk) throws IOException {
    Jvm jvm = Jvm.app(jdk, Workload.class);
    Path offset = Files.writeString(jvm.folder().resolve("offset"), "+0");
    jvm.env("LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1")
        .env("FAKETIME_TIMESTAMP_FILE", offset)
        .env("FAKETIME_NO_CACHE", 1)
        // libfaketime then reads the environment at each look at the clock, on any thread. That
        // can fault while PoCL adds this variable, which it does only if it is not there.
        .env("HWLOC_PLUGINS_PATH", "/dev/null")
        .env("FAKETIME_DONT_FAKE_MONOTONIC", 1)
        .env("FAKETIME_FORCE_MONOTONIC_FIX", 0);
    String[] kernels = {"first", "second", "third"};
    long[] days = {0, 1, -1};
    long[] clock = new long[3];
    Result result;
    try (Child child = jvm.start()) {
      for (int i = 0; i < 3; i++) {
        Path next = Files.writeString(offset.resolveSibling("next"), "%+dd".formatted(days[i]));
        Files.move(next, offset, ATOMIC_MOVE);
        child.send("clock:" + i);
        clock[i] = Long.parseLong(child.awaitLine("clock:" + i + " "));
        String kernel = kernels[i];
        child.send(kernel + ":3");
        child.awaitThat("the flush goes on", () -> child.spans().named(kernel).size() == 3);
      }
      result = child.await().assertSuccess();
    }

    Spans spans = result.spans().assertContract();
    for (int i = 0; i < 3; i++) {
      assertThat(clock[i] - clock[0]).isCloseTo(days[i] * DAY, within(SLACK));
      for (Span kernel : spans.named(kernels[i])) {
        assertThat(seconds(kernel.start())).isCloseTo(clock[i], within(SLACK));
      }
    }
    assertThat(spans).allMatch(span -> seconds(span.end() - span.root().start()) < SLACK);
    assertThat(result.notices()).isEmpty();
    Accounts.assertAllArrived(result, spans);
  }

  private static long seconds(long nanoseconds) {
    return NANOSECONDS.toSeconds(nanoseconds);
  }
}
