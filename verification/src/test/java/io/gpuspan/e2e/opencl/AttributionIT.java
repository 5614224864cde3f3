package io.gpuspan.e2e.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import java.util.List;

/** Every device span is under the call and the thread that made it. */
class AttributionIT {
  @OnEachJdk
  void withEightThreads(Jdk jdk) {
    Jvm jvm = Jvm.app(jdk, Launchers.class, 8, 1000).option("sample", "all");
    check(Libraries.runUntilExported(jvm, 8000), 8, 1000);
  }

  @OnEachJdk
  void withALoaderThatHasNoLayers(Jdk jdk) {
    Jvm jvm = Jvm.app(jdk, Launchers.class, 1, 10);
    Result result =
        Libraries.runUntilExported(jvm.env("LD_LIBRARY_PATH", Libraries.plainLoader()), 10);

    assertThat(result.stderr()).contains("plain loader");
    check(result, 1, 10);
  }

  private static void check(Result result, int threads, int launches) {
    Spans spans = result.assertSuccess().spans().assertContract();
    assertThat(result.notices()).isEmpty();
    assertThat(spans.layer("device")).hasSize(threads * launches);
    for (int thread = 0; thread < threads; thread++) {
      String name = "t" + thread;
      Spans calls = spans.layer("java").operation("launch").with("thread.name", name);
      assertThat(calls).hasSize(launches);
      for (int i = 0; i < launches; i++) {
        Span command = calls.get(i).children().single().children().layer("device").single();
        assertThat(command.name()).isEqualTo(name);
        assertThat(command.numbers("gpu.kernel.grid_size")).isEqualTo(List.of(i + 1L));
      }
    }
  }
}
