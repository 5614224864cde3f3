package io.gpuspan.exporter.queues;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.hooks.RequestTally;
import io.gpuspan.model.RequestRecord;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RequestCounterTest {
  private static final long MINUTE = 60_000_000_000L;

  private final RequestTally tally = new RequestTally();

  private static List<RequestRecord> take(RequestCounter counter, long nowNs) {
    List<RequestRecord> records = new ArrayList<>();
    counter.moveTo(records, 100, nowNs);
    return records;
  }

  @Test
  void theFileGetsEveryRequestAndACaptureThoseOfItsWindow() {
    RequestCounter file = new RequestCounter(tally);
    RequestCounter capture = new RequestCounter(tally);
    tally.add("a");
    file.start();
    assertThat(take(file, MINUTE)).containsExactly(new RequestRecord.Count("a", 0, 1, MINUTE));

    capture.start();
    tally.add("a");
    capture.stop();
    tally.add("a");
    assertThat(take(capture, 1)).containsExactly(new RequestRecord.Count("a", 1, 1, 1));
    assertThat(take(file, MINUTE + 1)).as("too soon for a line of their own").isEmpty();
    assertThat(take(file, 2 * MINUTE))
        .containsExactly(new RequestRecord.Count("a", 1, 2, 2 * MINUTE));
    assertThat(take(file, 3 * MINUTE)).isEmpty();
  }
}
