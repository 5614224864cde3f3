package io.gpuspan.exporter.queues;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.exporter.batch.Parents.Parent;
import io.gpuspan.hooks.RequestSpans;
import io.gpuspan.hooks.record.FollowedSpan;
import io.gpuspan.model.RequestRecord;
import io.gpuspan.model.RequestRecord.Ended;
import io.gpuspan.model.RequestRecord.Inner;
import io.gpuspan.model.RequestRecord.Lost;
import io.gpuspan.model.TraceIds;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RequestQueueTest {
  private static final int LIMIT = 40;
  private static final long TRACE = 7;
  private static final String TRACE_ID = TraceIds.of(3, TRACE);
  private static final long NOW = 100_000_000_000L;
  private static final long WALL_OFFSET = 5_000_000;

  private final RequestSpans spans = new RequestSpans(LIMIT);
  private final RequestQueue queue = new RequestQueue(spans, LIMIT);

  private FollowedSpan request(long id) {
    FollowedSpan request = new FollowedSpan() {};
    request.id = id;
    spans.hold(TRACE, id, request);
    return request;
  }

  private static FollowedSpan end(FollowedSpan request) {
    request.end = new FollowedSpan.End(9, "GET /", "SERVER", 10, 30, null);
    request.hasEnded = true;
    return request;
  }

  private static Ended ended(long id, long skewNs) {
    return new Ended(TRACE_ID, id, 9, "GET /", "SERVER", 10, 30, null, skewNs, null, false);
  }

  private void workUnder(long span) {
    queue.add(new Parent(TRACE_ID, span, 20, WALL_OFFSET), NOW);
  }

  private List<RequestRecord> ready() {
    List<RequestRecord> records = new ArrayList<>();
    queue.moveTo(records, 1000, NOW);
    return records;
  }

  @Test
  void aRequestIsWrittenOnceWhenItHasEndedAndItsChildrenAtOnce() {
    FollowedSpan request = request(1);
    spans.hold(TRACE, 2, request);
    List.of(2, 1, 2).forEach(this::workUnder);
    assertThat(ready()).containsExactly(new Inner(TRACE_ID, 2, 1, 20));
    end(request);
    assertThat(ready()).containsExactly(ended(1, 0));
    List.of(1, 2).forEach(this::workUnder);
    assertThat(ready()).isEmpty();
  }

  @Test
  void nothingIsWrittenOfAnUnknownSpanAnUnsampledRequestOrOneWithoutWork() {
    end(request(1));
    FollowedSpan unsampled = request(2);
    List.of(2, 3).forEach(this::workUnder);
    unsampled.hasEnded = true;
    assertThat(ready()).isEmpty();
  }

  @Test
  void onlyASkewBeyondTheNoiseIsWritten() {
    end(request(1)).clockOffset = WALL_OFFSET + 1000;
    end(request(2)).clockOffset = WALL_OFFSET + 1_000_000;
    List.of(1, 2).forEach(this::workUnder);
    assertThat(ready()).containsExactly(ended(1, 0), ended(2, -1_000_000));
  }

  @Test
  void requestsThatNeverEndGiveWayAndAreCounted() {
    for (long id = 1; id <= LIMIT + 2; id++) {
      request(id);
      workUnder(id);
    }
    end(request(100));
    workUnder(100);
    assertThat(ready()).containsExactly(new Lost(3, NOW), ended(100, 0));
    assertThat(ready()).isEmpty();
  }

  @Test
  void soIsOneThatWasForgottenBeforeItsWorkCame() {
    for (long id = 1; id <= LIMIT + 1; id++) {
      end(request(id));
    }
    List.of(1, 2).forEach(this::workUnder);
    assertThat(ready()).containsExactly(new Lost(1, NOW), ended(2, 0));
  }

  @Test
  void aLineThatIsNotWrittenYetTakesNoMore() {
    for (long id = 1; id <= 3; id++) {
      end(request(id));
      workUnder(id);
    }
    List<RequestRecord> line = new ArrayList<>();
    queue.moveTo(line, 2, NOW);
    queue.moveTo(line, 2, NOW);
    assertThat(line).containsExactly(ended(1, 0), ended(2, 0));
    assertThat(ready()).containsExactly(ended(3, 0));
  }
}
