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
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Trouble in the application, or with its files, costs only the spans of that moment. */
class SurvivalIT {
  private static final String LATER = "second:10";

  @OnEachJdk
  void interruptsCostNothing(Jdk jdk) {
    try (Receiver receiver = new HttpReceiver()) {
      Jvm jvm = toBoth(jdk, receiver, "interrupt:0", "first:300").option("file-size", "1g");
      try (Child child = jvm.start()) {
        child.awaitThat("spans arrive", () -> launches(receiver.spans(), "first") == 300);
        Result result = assertLaterWorkArrives(child, receiver);

        assertThat(result.notices()).isEmpty();
        assertThat(Accounts.assertBalanced(result).dropped().total()).isZero();
      }
    }
  }

  @OnEachJdk
  void aFullHeapPasses(Jdk jdk) {
    try (Receiver receiver = new HttpReceiver();
        Child child =
            toBoth(jdk, receiver, "first:1").option("sample", "all").flags("-Xmx64m").start()) {
      child.awaitThat(
          "all is set up",
          () ->
              launches(child.spans(), "first") == 1
                  && launches(receiver.spans(), "first") == 1
                  && !receiver.metrics().points().isEmpty());
      child.send("first:5000"); // so that the export is busy
      child.send("heap:2000");
      child.awaitLine("done heap");
      Result result = assertLaterWorkArrives(child, receiver);

      assertThat(result.stderr()).doesNotContain("tracing has stopped", "\tat ");
      Accounts.assertAddsUp(result);
    }
  }

  @OnEachJdk
  void aLackOfDescriptorsPasses(Jdk jdk) {
    try (Receiver receiver = new HttpReceiver();
        Child child =
            toBoth(jdk, receiver, "first:1", "descriptors:2000")
                .launcher("prlimit", "--nofile=200")
                .start()) {
      child.awaitLine("done descriptors");
      Result result = assertLaterWorkArrives(child, receiver);

      assertThat(result.stderr()).doesNotContain("tracing has stopped", "\tat ");
      Accounts.assertBalanced(result);
    }
  }

  @OnEachJdk
  void bothFilesFollowARename(Jdk jdk) throws IOException {
    Jvm jvm = Jvm.app(jdk, Workload.class, "first:1").option("flush", "50ms").withMetrics();
    Path spans = jvm.folder().resolve("spans.jsonl");
    Path metrics = jvm.folder().resolve("metrics.jsonl");
    try (Child child = jvm.start()) {
      child.awaitThat(
          "both are written", () -> launches(child.spans(), "first") == 1 && Files.exists(metrics));
      Files.move(spans, spans.resolveSibling("old spans"));
      Files.move(metrics, spans.resolveSibling("old metrics"));
      child.send(LATER);
      Result result = child.await().assertSuccess();

      assertThat(launches(result.spans(), "second")).isEqualTo(10);
      assertThat(Accounts.assertAddsUp(result).dropped().total()).isZero();
    }
  }

  @OnEachJdk
  void twoJvmsRotateOneFileWithoutLoss(Jdk jdk) throws IOException {
    Jvm first = Jvm.app(jdk, Workload.class, "first:2000");
    Path file = Files.createDirectory(first.folder().resolve("shared")).resolve("spans");
    try (Child one = rotating(first, file);
        Child two = rotating(Jvm.app(jdk, Workload.class, "second:2000"), file)) {
      one.await().assertSuccess();
      two.await().assertSuccess();
    }

    try (Stream<Path> listing = Files.list(file.getParent())) {
      Path[] files = listing.toArray(Path[]::new);
      Spans all = Spans.read(files);
      assertThat(files).hasSizeGreaterThan(2);
      assertThat(launches(all, "first")).isEqualTo(2000);
      assertThat(launches(all, "second")).isEqualTo(2000);
    }
  }

  private static Child rotating(Jvm jvm, Path file) {
    return jvm.option("file", file).option("file-size", "100k").option("file-count", 1000).start();
  }

  private static Jvm toBoth(Jdk jdk, Receiver receiver, Object... steps) {
    return Jvm.app(jdk, Workload.class, steps)
        .option("endpoint", receiver.url())
        .option("metrics", true)
        .withMetrics()
        .option("flush", "50ms");
  }

  /** It must arrive while the application runs, and not only with the last export. */
  private static Result assertLaterWorkArrives(Child child, Receiver receiver) {
    child.awaitThat(
        "the export has caught up",
        () -> {
          child.send("third:1");
          return launches(child.spans(), "third") > 0 && launches(receiver.spans(), "third") > 0;
        });
    child.send(LATER);
    child.awaitThat(
        "the file and the receiver have the later launches",
        () ->
            launches(child.spans(), "second") == 10 && launches(receiver.spans(), "second") == 10);
    Result result = child.await().assertSuccess();
    assertThat(
            result.metrics().named("gpu.kernel.duration").with("gpu.kernel.name", "second").count())
        .isEqualTo(10);
    assertThat(
            receiver
                .metrics()
                .named("gpu.kernel.duration")
                .with("gpu.kernel.name", "second")
                .count())
        .isEqualTo(10);
    return result;
  }

  private static int launches(Spans spans, String kernel) {
    return spans.layer("device").named(kernel).size();
  }
}
