package io.gpuspan.e2e.export;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Accounts;
import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Receiver;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Spans;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Finished work is handed on while the application runs, and however it ends. */
class FlushIT {
  /** So long that only the final flush can deliver the spans. */
  private static final String NEVER = "3600s";

  @OnEachJdk
  void whileTheApplicationIdles(Jdk jdk) {
    try (Receiver receiver = new HttpReceiver();
        Child child = threeLaunches(jdk, receiver).start()) {
      child.awaitThat("both have the kernels", () -> bothHave(child, receiver, "first", 3));
      child.send("second:2");
      child.awaitThat("both have later ones", () -> bothHave(child, receiver, "second", 2));

      assertDelivered(child.await().assertSuccess(), receiver);
    }
  }

  @OnEachJdk
  void whenMainReturns(Jdk jdk) {
    try (Receiver receiver = new HttpReceiver()) {
      Result result = threeLaunches(jdk, receiver).option("flush", NEVER).run();

      assertDelivered(result.assertSuccess(), receiver);
    }
  }

  @OnEachJdk
  void atSystemExit(Jdk jdk) {
    try (Receiver receiver = new HttpReceiver();
        Child child = threeLaunches(jdk, receiver).option("flush", NEVER).start()) {
      child.send("exit:7");

      assertDelivered(child.await().assertExit(7), receiver);
    }
  }

  @OnEachJdk
  void atSigterm(Jdk jdk) {
    try (Receiver receiver = new HttpReceiver();
        Child child = threeLaunches(jdk, receiver).option("flush", NEVER).start()) {
      child.awaitLine("done first");

      assertDelivered(child.terminate().assertExit(128 + 15), receiver);
    }
  }

  @ParameterizedTest
  @CsvSource({"return, 0", "exit, 7", "sigterm, 143"})
  void theLastMetricsCountTheLastSpans(String end, int status) {
    try (Receiver receiver = new HttpReceiver();
        Child child =
            threeLaunches(Jdk.JDK17, receiver).option("flush", NEVER).withMetrics().start()) {
      child.awaitLine("done first");
      if (end.equals("exit")) {
        child.send("exit:" + status);
      }
      Result result = end.equals("sigterm") ? child.terminate() : child.await();

      assertDelivered(result.assertExit(status), receiver);
      assertThat(Accounts.assertBalanced(result).dropped().total()).isZero();
    }
  }

  @OnEachJdk
  void atSigtermInTheMiddleOfWork(Jdk jdk) {
    Jvm jvm =
        Jvm.app(jdk, Workload.class, "first:100000000").option("sample", "rate:2").withMetrics();
    try (Child child = jvm.start()) {
      child.awaitThat("it is busy", () -> !child.spans().named("first").isEmpty());
      Result result = child.terminate().assertExit(128 + 15);

      assertThat(result.stderr()).doesNotContain("\tat ", "tracing has stopped");
      assertThat(result.spans()).hasSize((int) Accounts.assertAddsUp(result).exported());
    }
  }

  private static Jvm threeLaunches(Jdk jdk, Receiver receiver) {
    return Jvm.app(jdk, Workload.class, "first:3").option("endpoint", receiver.url());
  }

  private static boolean bothHave(Child child, Receiver receiver, String kernel, int count) {
    return child.spans().layer("device").named(kernel).size() == count
        && receiver.spans().layer("device").named(kernel).size() == count;
  }

  private static void assertDelivered(Result result, Receiver receiver) {
    for (Spans spans : new Spans[] {result.spans(), receiver.spans()}) {
      assertThat(spans.assertContract().layer("device").named("first")).hasSize(3);
      Accounts.assertAllArrived(result, spans);
    }
    assertThat(result.notices()).isEmpty();
  }
}
