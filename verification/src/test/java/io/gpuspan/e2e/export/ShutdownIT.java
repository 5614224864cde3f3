package io.gpuspan.e2e.export;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Accounts;
import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;

/** A shutdown is traced to its end, and the summary is printed whatever is stuck. */
class ShutdownIT {
  private static final String NEVER = "3600s";

  static final class WithATrappedDrain {
    public static void main(String[] args) throws Exception {
      Troubles.trapTheDrainThread();
      Workload.main(args);
    }
  }

  /** Stands for another agent that came first. */
  public static final class SlotTaker {
    public static void premain(String arguments) throws ReflectiveOperationException {
      Object access =
          Class.forName("jdk.internal.access.SharedSecrets")
              .getMethod("getJavaLangAccess")
              .invoke(null);
      for (int slot = 3; slot < 10; slot++) {
        Class.forName("jdk.internal.access.JavaLangAccess")
            .getMethod("registerShutdownHook", int.class, boolean.class, Runnable.class)
            .invoke(access, slot, false, (Runnable) () -> {});
      }
    }
  }

  @OnEachJdk
  void theApplicationsHooksAreTraced(Jdk jdk) {
    Result result = Jvm.app(jdk, Workload.class, "first:1", "hook:10").run().assertSuccess();

    assertAllEleven(result);
  }

  @OnEachJdk
  void theyAreTracedAfterSigterm(Jdk jdk) {
    try (Child child = Jvm.app(jdk, Workload.class, "first:1", "hook:10").start()) {
      child.awaitLine("done hook");

      assertAllEleven(child.terminate().assertExit(128 + 15));
    }
  }

  @Test
  void theLastMetricsCountTheirWork() {
    Result result = Jvm.app(Jdk.JDK17, Workload.class, "first:1", "hook:10").withMetrics().run();

    assertAllEleven(result.assertSuccess());
    assertThat(Accounts.assertAddsUp(result).dropped().total()).isZero();
  }

  @OnEachJdk
  void aHookThatNeverEndsHoldsNothingBack(Jdk jdk) {
    Jvm jvm = Jvm.app(jdk, Workload.class, "first:3", "hook:1000000", "exit:0").withMetrics();
    try (Child child = jvm.option("flush", NEVER).start()) {
      child.awaitThat(
          "the work from before the shutdown, and the hook's, is in the file",
          () ->
              child.spans().layer("device").named("first").size() == 3
                  && !child.spans().layer("device").named("third").isEmpty()
                  && jvm.folder().resolve("metrics.jsonl").toFile().length() > 0);
    }
  }

  @OnEachJdk
  void withoutALateSlotAnOrdinaryHookExports(Jdk jdk) throws IOException {
    Jvm jvm = Jvm.app(jdk, Workload.class, "first:3").option("flush", NEVER);
    Path jar = jvm.folder().resolve("taker.jar");
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", SlotTaker.class.getName());
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();

    Result result =
        jvm.flagsBeforeAgent(
                "--add-exports=java.base/jdk.internal.access=ALL-UNNAMED", "-javaagent:" + jar)
            .run()
            .assertSuccess();

    assertThat(result.spans().layer("device").named("first")).hasSize(3);
    assertThat(result.notices())
        .singleElement()
        .asString()
        .contains("shutdown hooks may be missed");
  }

  @OnEachJdk
  void theSummaryFollowsAnExportThatTimesOut(Jdk jdk) {
    try (HttpReceiver receiver = new HttpReceiver().answer(200, Duration.ofMinutes(1))) {
      Result result =
          Jvm.app(jdk, Workload.class, "first:3")
              .exportTo(receiver)
              .option("metrics", true)
              .option("summary", true)
              .run()
              .assertSuccess();

      assertThat(result.stderr())
          .containsPattern(" 3 .* first\n")
          .containsPattern("spans: (\\d+) seen = 0 exported \\+ 0 sampled out \\+ \\1 dropped");
    }
  }

  @OnEachJdk
  void theSummaryDoesNotNeedTheDrainThread(Jdk jdk) {
    Jvm jvm = Jvm.app(jdk, WithATrappedDrain.class, "first:3").option("summary", true);
    try (Child child = jvm.start()) {
      assertThat(child.awaitLine("trapped ")).isEqualTo("gpuspan-drain");

      assertThat(child.await().assertSuccess().stderr())
          .containsOnlyOnce("gpuspan: time on the device")
          .contains("spans: ");
    }
  }

  private static void assertAllEleven(Result result) {
    assertThat(result.spans().assertContract().layer("device").operation("launch")).hasSize(11);
    assertThat(result.notices()).isEmpty();
  }
}
