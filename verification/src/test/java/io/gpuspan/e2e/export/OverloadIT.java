package io.gpuspan.e2e.export;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.NativeLibrary;
import io.gpuspan.e2e.Accounts;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Metrics;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.cuda.CudaDouble;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Under more work than it can follow, the agent stays inside a small heap and counts its losses.
 */
class OverloadIT {
  /** Runs on the double of CUDA, since no real compiler makes so many kernels in a test's time. */
  static final class ManyKernels {
    static final int COUNT = 100_000;
    private static final NativeLibrary CUDA = NativeLibrary.getInstance("libcuda.so.1");

    public static void main(String[] arguments) throws IOException {
      long[] module = new long[1];
      long[] kernel = new long[1];
      call("cuInit", 0);
      for (int i = 1; i <= COUNT; i++) {
        call("cuModuleLoadData", module, ".entry k" + i + "()");
        call("cuModuleGetFunction", kernel, module[0], "k" + i);
        call("cuLaunchKernel", kernel[0], i, 1, 1, 1, 1, 1, 0, null, null, null);
        if (i % 100 == 0) {
          call("cuCtxSynchronize");
        }
      }
      // A java and an api span for each call but the chatty cuModuleGetFunction, and the kernels.
      int waits = COUNT / 100;
      Files.writeString(Path.of("made"), (2 * (1 + 2 * COUNT + waits) + COUNT) + " " + waits);
      System.out.println("done " + COUNT);
    }

    private static void call(String function, Object... arguments) {
      int error = CUDA.getFunction(function).invokeInt(arguments);
      if (error != 0) {
        throw new IllegalStateException(function + " returned " + error);
      }
    }
  }

  @Test
  void aHundredThousandKernelNames() {
    Jvm jvm = Jvm.app(Jdk.JDK17, ManyKernels.class).option("cupti", true).withMetrics();
    CudaDouble.environment(12).forEach(jvm::env);
    Result result = run(jvm);

    Accounts.assertBalanced(result);
    assertThat(result.spans().layer("device"))
        .isNotEmpty()
        .allMatch(span -> span.name().equals("k" + span.numbers("gpu.kernel.grid_size").get(0)));
    Metrics durations = result.metrics().named("gpu.kernel.duration");
    assertThat(durations.points()).hasSize(501);
    assertThat(durations.count()).isEqualTo(ManyKernels.COUNT);
  }

  @OnEachJdk
  void theBufferOverflows(Jdk jdk) {
    Result result =
        run(
            Jvm.app(jdk, Workload.class, "first:100000")
                .withMetrics()
                .option("buffer", "1m")
                .option("sample", "all"));

    Accounts accounts = Accounts.assertBalanced(result);
    assertThat(accounts.dropped().total()).isPositive();
    assertThat(result.notices()).doesNotHaveDuplicates().hasSizeBetween(1, 5);
    assertThat(result.spans().assertContract()).hasSize((int) accounts.exported());
  }

  @OnEachJdk
  void tenThousandShortLivedThreads(Jdk jdk) {
    assertEachLaunchIsOnItsOwnThread(jdk, "threads", 10_000);
  }

  @Test
  void aHundredThousandVirtualThreads() {
    assertEachLaunchIsOnItsOwnThread(Jdk.JDK25, "virtual", 100_000);
  }

  private static void assertEachLaunchIsOnItsOwnThread(Jdk jdk, String kind, int threads) {
    String step = kind + ":" + threads;
    Result plain = run(Jvm.app(jdk, Workload.class, step));
    Result counted = run(Jvm.app(jdk, Workload.class, step).withMetrics());

    for (Result result : List.of(plain, counted)) {
      assertThat(result.spans().assertContract().layer("device").named("first"))
          .isNotEmpty()
          .map(kernel -> kernel.ancestor("java").number("thread.id"))
          .doesNotHaveDuplicates();
    }
    assertThat(counted.spans()).hasSize((int) Accounts.assertBalanced(counted).exported());
    assertThat(counted.metrics().named("gpu.kernel.duration").count()).isEqualTo(threads);
  }

  private static Result run(Jvm jvm) {
    Result result = jvm.flags("-Xmx48m", "-XX:+ExitOnOutOfMemoryError").run().assertSuccess();
    assertThat(result.stdout()).startsWith("done ").hasLineCount(1);
    return result;
  }
}
