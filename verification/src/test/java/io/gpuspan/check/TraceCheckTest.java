package io.gpuspan.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.check.Finding.Verdict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The faults that no runtime here can be made to show. */
class TraceCheckTest {
  private static final long KERNEL_NS = 1_000_000;

  @Test
  void aKernelMustFollowItsCall() {
    assertThat(new TraceCheck(launches(5)).nesting().verdict()).isEqualTo(Verdict.PASS);
    assertThat(new TraceCheck(launches(-1)).nesting().verdict()).isEqualTo(Verdict.FAIL);
  }

  @Test
  void noParentMayBeMissing() {
    List<Span> spans = launches(5);
    spans.add(new Span("stray", "absent", "cuMemFree", 0, 1, Map.of()));

    assertThat(new TraceCheck(spans).nesting().verdict()).isEqualTo(Verdict.FAIL);
  }

  @Test
  void timesMayDifferByFivePercent() {
    assertThat(againstEventsOf(1_040_000)).isEqualTo(Verdict.PASS);
    assertThat(againstEventsOf(1_060_000)).isEqualTo(Verdict.FAIL);
    assertThat(againstEventsOf(940_000)).isEqualTo(Verdict.FAIL);
  }

  @Test
  void anOpenIsNoIoctl() {
    assertThat(withDriverSpan("open")).isEqualTo(Verdict.FAIL);
    assertThat(withDriverSpan("NV_ESC_RM_ALLOC")).isEqualTo(Verdict.PASS);
  }

  private static Verdict againstEventsOf(long nanos) {
    long[] events = new long[Workload.TIMED_LAUNCHES];
    Arrays.fill(events, nanos);
    return new TraceCheck(launches(5)).times(events).verdict();
  }

  private static Verdict withDriverSpan(String name) {
    Span span = new Span("1", "", name, 0, 1, Map.of("gpu.layer", "driver", "gpu.api", "nvidia"));
    return new TraceCheck(List.of(span)).driver(true).verdict();
  }

  /** Each kernel starts that many nanoseconds after its call. */
  private static List<Span> launches(long delay) {
    List<Span> spans = new ArrayList<>();
    for (int i = 0; i < Workload.CHECKED_LAUNCHES; i++) {
      long call = 2 * KERNEL_NS * (i + 1);
      spans.add(launch("java", i, "", call - 10, call + 20));
      spans.add(launch("api", i, "java" + i, call, call + 10));
      spans.add(launch("device", i, "api" + i, call + delay, call + delay + KERNEL_NS));
    }
    return spans;
  }

  private static Span launch(String layer, int number, String parent, long start, long end) {
    Map<String, String> attributes =
        Map.of(
            "gpu.layer",
            layer,
            "gpu.operation",
            "launch",
            "gpu.kernel.name",
            Churn.NAME,
            "code.function.name",
            CudaDevice.class.getName() + ".launch");
    return new Span(layer + number, parent, Churn.NAME, start, end, attributes);
  }
}
