package io.gpuspan.e2e.rocm;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Streams share hardware queues, so one thread often submits another's packet. */
class ThreadsIT {
  @ParameterizedTest
  @MethodSource(Rocm.TESTED)
  void everyLaunchKeepsItsOwnThreadAndCall(Rocm rocm) {
    Jvm jvm =
        rocm.app(ThreadsApp.class, 2500)
            .option("sample", "all")
            .env("GPU_MAX_HW_QUEUES", 2)
            .env("KFD_STANDIN_KERNEL_US", 10);
    assertAttributedAndInOrder(rocm, jvm, 2500);
  }

  @ParameterizedTest
  @MethodSource(Rocm.TESTED)
  void aFullQueueLosesAndReordersNothing(Rocm rocm) {
    Jvm jvm =
        rocm.app(ThreadsApp.class, 400)
            .env("GPU_MAX_HW_QUEUES", 1)
            .env("ROC_AQL_QUEUE_SIZE", 64)
            .env("KFD_STANDIN_KERNEL_US", 500);
    assertAttributedAndInOrder(rocm, jvm, 400);
  }

  /** The agent has only a few seconds at exit, which a busy machine can use up. */
  private static Result runUntilExported(Jvm jvm, int kernels) {
    Path file = jvm.folder().resolve("spans.jsonl");
    Pattern kernel = Pattern.compile("gpu.queue.index", Pattern.LITERAL);
    try (Child child = jvm.start()) {
      child.awaitThat(
          "every kernel is exported",
          () ->
              child.stderr().contains("gpuspan: ")
                  || kernel.matcher(Folders.read(file)).results().count() >= kernels);
      child.send("");
      return child.await();
    }
  }

  private static void assertAttributedAndInOrder(Rocm rocm, Jvm jvm, int launches) {
    Result result = runUntilExported(jvm, ThreadsApp.THREADS * launches);
    Spans kernels = result.assertSuccess().spans().assertContract().layer("device");
    assertThat(result.notices()).isEmpty();
    assertThat(kernels.size()).isEqualTo(ThreadsApp.THREADS * launches);
    assertThat(kernels.where(kernel -> !isAttributed(kernel))).isEmpty();

    List<Long> grids = DriverLog.of(result).dispatches(rocm);
    assertThat(grids.size()).isEqualTo(kernels.size());
    assertThat(grids.stream().collect(groupingBy(grid -> (grid - 1) / launches)).values())
        .allSatisfy(ofOneStream -> assertThat(ofOneStream).isSorted().doesNotHaveDuplicates());
  }

  private static boolean isAttributed(Span kernel) {
    return kernel.name().equals(kernel.ancestor("java").text("thread.name"))
        && kernel
            .numbers("gpu.kernel.grid_size")
            .equals(kernel.parent().numbers("gpu.kernel.grid_size"));
  }
}
