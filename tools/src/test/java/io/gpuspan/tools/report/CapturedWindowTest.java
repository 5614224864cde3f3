package io.gpuspan.tools.report;

import static io.gpuspan.tools.report.Trace.MS;
import static io.gpuspan.tools.report.Trace.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.DeviceIdentity;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Operation;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.model.profile.Requester;
import io.gpuspan.model.profile.Work;
import io.gpuspan.tools.report.figures.Column;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Reports on a time in which everything was kept: by a capture, or by a change through JMX. */
class CapturedWindowTest {
  private static Trace launches(int count) {
    return new Trace().repeat(count, trace -> trace.launch(1, "blur", MS));
  }

  /** Returns the count of launches for 50 spans, beside a profile of so many. */
  private static long reported(long launches, Map<String, Long> dropped) throws IOException {
    Work work =
        new Work(
            Operation.LAUNCH,
            "blur",
            "opencl",
            DeviceIdentity.UNKNOWN,
            null,
            null,
            List.of(Requester.NOBODY),
            launches,
            0,
            new Work.Time(launches * MS, 0, launches, MS, -1),
            List.of());
    Reporter reporter = new Reporter();
    reporter.interval(
        Attributes.builder().put(Keys.SERVICE_NAME, "app").put(Keys.PROCESS_ID, 1L).build(),
        new Interval(0, MS, List.of(work), List.of(), List.of(), List.of(), List.of(), dropped));
    Report report = Trace.report(reporter, launches(50).captured());
    assertThat(report.sampled()).isFalse();
    return rows(report, "kernels").get(0).number(Column.COUNT);
  }

  @Test
  void callsUnderWayAtTheEndsLeaveTheSpansTheTotals() throws IOException {
    assertThat(reported(48, Map.of())).isEqualTo(50);
    assertThat(reported(52, Map.of())).isEqualTo(50);
  }

  @Test
  void theProfileStandsInForDropsAndForALongCallThatBeganBefore() throws IOException {
    assertThat(reported(52, Map.of("queue_full", 6L))).isEqualTo(52);
    assertThat(reported(900, Map.of())).isEqualTo(900);
  }

  @Test
  void afterAChangeOnlyThePickedBatchesAreCalledSo() {
    Trace trace = launches(30).sample("off");
    trace.spans.get(0).with(Keys.SAMPLE, "all");
    assertThat(Trace.report(trace).notes())
        .contains("app (pid 1) was sampled with sample=off and later all.");

    trace.nextBatch().with(Keys.KEPT_FOR, "slow");
    assertThat(String.join("\n", Trace.report(trace).notes()))
        .contains("include 1 batch of slow or failed work")
        .doesNotContain("not typical");
  }
}
