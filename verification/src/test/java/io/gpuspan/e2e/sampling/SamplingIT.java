package io.gpuspan.e2e.sampling;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Accounts;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Metrics;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.ReportJson;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SamplingIT {
  private static Jvm load(Jdk jdk, String sample, Object... steps) {
    return Jvm.app(jdk, MixedLoad.class, steps).option("sample", sample);
  }

  private static Spans kernels(Spans spans) {
    return spans.layer("device").operation("launch");
  }

  @OnEachJdk
  void keepsWholeBatchesWhileMetricsCountEverything(Jdk jdk) {
    Result result =
        load(jdk, "ratio:0.2", "hot=1000")
            .withMetrics()
            .option("summary", true)
            .run()
            .assertSuccess();
    Spans spans = result.spans().assertContract();
    Spans kernels = kernels(spans);
    assertThat(kernels).hasSizeBetween(100, 300);
    for (Span kernel : kernels) {
      assertThat(kernel.root().descendants().where(span -> !span.layer().equals("jvm"))).hasSize(9);
    }

    Metrics metrics = result.metrics();
    Metrics durations = metrics.named("gpu.kernel.duration").with("gpu.kernel.name", "hot");
    assertThat(durations.count()).isEqualTo(1000);
    assertThat(metrics.named("gpu.copy.duration").count()).isEqualTo(2000);
    assertThat(metrics.named("gpu.queue.wait").count()).isEqualTo(3000);
    assertThat(metrics.named("gpu.copy.size").with("gpu.copy.direction", "host_to_device").total())
        .isEqualTo(1000L * MixedLoad.BYTES);
    assertThat(metrics.named("gpu.memory.allocated").total()).isEqualTo(MixedLoad.BYTES);
    Set<String> traces = kernels.stream().map(Span::traceId).collect(toSet());
    assertThat(durations.points().get(0).exemplarTraceIds()).isNotEmpty().isSubsetOf(traces);
    assertThat(result.stderr())
        .containsPattern("(?m)^ +1000 .* hot$")
        .contains("= " + spans.size() + " exported + ", "+ 0 dropped");
    assertThat(result.stdout()).isEmpty();
  }

  @Test
  void aRareKernelGetsPastTheRateLimit() {
    Result result = load(Jdk.JDK17, "rate:5", "hot=3000", "rare=1", "hot=500").run();
    Spans kernels = kernels(result.assertSuccess().spans().assertContract());
    assertThat(kernels.named("rare")).hasSize(1);
    double seconds = (kernels.get(kernels.size() - 1).end() - kernels.get(0).start()) / 1e9;
    assertThat(kernels.size()).isLessThan((int) (5 * seconds) + 10);
  }

  @Test
  void slowAndFailedWorkIsKeptWithSamplingOff() {
    Result result =
        load(Jdk.JDK17, "off", "hot=50", "long_one=1", "fail=3", "hot=50")
            .option("slow", "700ms")
            .withMetrics()
            .run();
    Spans spans = result.assertSuccess().spans().assertContract();
    assertThat(kernels(spans).named("long_one").single().root().text("gpuspan.kept_for"))
        .isEqualTo("slow");
    assertThat(kernels(spans).named("hot").size()).isLessThan(3); // the first may have to compile
    assertThat(spans.layer("api").with("error.type", "CL_INVALID_ARG_INDEX")).hasSize(3);
    assertThat(result.metrics().named("gpu.errors").total()).isEqualTo(3);
  }

  @Test
  void withoutTheNativeLibraryEachCallIsATraceWithinTheAllowance() {
    Jvm jvm = Jvm.app(Jdk.JDK17, MixedLoad.class, "hot=10000").flags("-Dgpuspan.tmpdir=absent");
    Result result = jvm.withMetrics().run().assertSuccess();

    Spans calls = result.spans().assertContract().layer("java");
    assertThat(calls).map(Span::traceId).doesNotHaveDuplicates();
    double seconds = (calls.get(calls.size() - 1).end() - calls.get(0).start()) / 1e9;
    assertThat(calls.size()).isBetween(20_000, 20_010 + (int) (2000 * seconds));
    assertThat(Accounts.assertAddsUp(result).dropped().total()).isZero();
  }

  @Test
  void withoutTheNativeLibrarySlowAndFailedCallsAreKept() {
    Jvm jvm = load(Jdk.JDK17, "off", "hot=50", "long_one=1", "fail=3").option("slow", "700ms");
    Spans spans =
        jvm.flags("-Dgpuspan.tmpdir=absent").run().assertSuccess().spans().assertContract();

    assertThat(spans.with("gpuspan.kept_for", "error")).hasSize(3);
    assertThat(spans.with("gpuspan.kept_for", "slow")).isNotEmpty();
    assertThat(spans.layer("java").size()).isLessThan(10);
  }

  @Test
  void filtersKernelsByName() {
    Jvm jvm = load(Jdk.JDK17, "auto", "hot=5", "rare=5");
    Result result = jvm.withMetrics().option("include", "h*+ra?e").option("exclude", "*ot").run();
    assertThat(kernels(result.assertSuccess().spans().assertContract()).names())
        .hasSize(5)
        .containsOnly("rare");
    assertThat(result.metrics().named("gpu.kernel.duration").count()).isEqualTo(10);
  }

  @OnEachJdk
  void theMbeanChangesSamplingWhileRunning(Jdk jdk) {
    Result result = load(jdk, "off", "hot=20", "Sample=all", "rare=7").run().assertSuccess();
    assertThat(result.stdout()).isEqualTo("now all\n");
    assertThat(kernels(result.spans().assertContract()).names()).hasSize(7).containsOnly("rare");
    assertThat(ReportJson.of(result.spansFile()).json().get("notes").toString())
        .contains("sample=off and later all")
        .doesNotContain("not typical");
  }
}
