package io.gpuspan.exporter.batch;

import static io.gpuspan.hooks.record.TraceFate.KEEP;
import static io.gpuspan.hooks.record.TraceFate.SUMMARISE;
import static io.gpuspan.hooks.record.TraceFate.UNSAMPLED;
import static io.gpuspan.hooks.record.Verdict.CAPTURED;
import static io.gpuspan.hooks.record.Verdict.ERROR;
import static io.gpuspan.hooks.record.Verdict.LEFT_OUT;
import static io.gpuspan.hooks.record.Verdict.SAMPLED;
import static io.gpuspan.hooks.record.Verdict.SLOW;
import static io.gpuspan.model.Operation.OTHER;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.exporter.batch.MadeUpBatch.Call;
import io.gpuspan.hooks.record.RecordSource.Pause;
import io.gpuspan.hooks.record.RecordedBatch.Word;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BatchRouterTest {
  private Rig rig = new Rig();

  private <T> T ofLast(AttributeKey<T> key) {
    return rig.events.get(rig.events.size() - 1).attributes().get(key);
  }

  @Test
  void aBatchIsATraceOfItsOwnOrJoinsTheApplicationsSpan() {
    rig.accept(new MadeUpBatch(SAMPLED).under(7, KEEP).launch("a"));
    rig.accept(new MadeUpBatch(SAMPLED).launch("b"));
    rig.accept(new MadeUpBatch(SAMPLED).launch("c"));
    assertThat(rig.finish())
        .containsExactly(
            "7>CL.launch(launch(a))",
            "batch b(CL.launch(launch(b)))",
            "batch c(CL.launch(launch(c)))");
    assertThat(rig.events.get(0).traceId()).endsWith("0abc");
    assertThat(rig.events.get(0).attributes().get(Keys.KERNEL_NAME)).isEqualTo("a");
    assertThat(rig.events.stream().map(Event::traceId).distinct()).hasSize(3);
  }

  @Test
  void lateDeviceWorkHoldsUpNothingAndStillFindsItsCall() {
    MadeUpBatch batch = new MadeUpBatch(SAMPLED);
    Call late = batch.enqueue("a");
    rig.acceptSoFar(batch);
    assertThat(rig.trees()).containsExactly("batch a(CL.launch(launch))");
    late.kernel("a", 1);
    rig.accept(batch);
    assertThat(rig.finish()).containsExactly("batch a(CL.launch(launch(a)))");
  }

  @Test
  void spansThatShareAShapeKeepTheirOwnNumbers() {
    MadeUpBatch batch = new MadeUpBatch(SAMPLED).under(7, KEEP).launch("a").launch("a").launch("b");
    batch.enqueue("a").failed("CL_INVALID_VALUE");
    rig.accept(batch.set(Word.OS_THREAD, 11));
    rig.accept(new MadeUpBatch(SAMPLED).under(7, KEEP).launch("a").set(Word.OS_THREAD, 12));
    rig.accept(new MadeUpBatch(SAMPLED).under(7, KEEP).launch("a"));

    List<Event> calls = rig.events.stream().filter(event -> event.layer() == Layer.API).toList();
    assertThat(calls)
        .map(call -> call.attributes().get(Keys.KERNEL_NAME))
        .containsExactly("a", "a", "b", "a", "a", "a");
    assertThat(calls)
        .map(call -> call.attributes().get(Keys.OS_THREAD_ID))
        .containsExactly(11L, 11L, 11L, 11L, 12L, null);
    assertThat(calls)
        .map(Event::failure)
        .containsExactly(null, null, null, "CL_INVALID_VALUE", null, null);
    assertThat(calls)
        .map(call -> call.attributes().get(Keys.CORRELATION_ID))
        .doesNotHaveDuplicates();
  }

  @Test
  void theFirstSpanSaysWhyItsBatchWasKept() {
    rig.accept(new MadeUpBatch(SLOW).set(Word.SKIPPED, 4).launch("a"));
    assertThat(rig.events.get(0).attributes().get(Keys.KEPT_FOR)).isEqualTo("slow");
    assertThat(rig.events.get(0).attributes().get(Keys.BATCHES_SKIPPED)).isEqualTo(4);
  }

  @Test
  void theFirstSpanNamesAPolicyThatHasChanged() {
    rig.changedSample = "all";
    rig.accept(new MadeUpBatch(SAMPLED).launch("a"));
    assertThat(rig.events)
        .map(event -> event.attributes().get(Keys.SAMPLE))
        .containsExactly("all", null, null, null);
  }

  @Test
  void whatOnlyACaptureWantsIsLeftOutOrSummarisedAsUsual() {
    rig.accept(new MadeUpBatch(CAPTURED).launch("a"));
    rig.accept(new MadeUpBatch(CAPTURED).under(6, UNSAMPLED).launch("a"));
    rig.accept(new MadeUpBatch(CAPTURED).under(7, SUMMARISE).launch("a").launch("a"));
    assertThat(rig.finish()).containsExactly("7>GPU summary");
    assertThat(ofLast(Keys.SUMMARY_LAUNCHES)).isEqualTo(2);
  }

  @Test
  void aBatchThatTurnsOutSlowAfterACaptureHasHadPartOfItIsSentWhole() {
    MadeUpBatch batch = new MadeUpBatch(CAPTURED);
    Call late = batch.enqueue("a");
    rig.acceptSoFar(batch);
    late.kernel("a", 1);
    rig.accept(batch.verdict(SLOW));
    assertThat(rig.finish()).containsExactly("batch a(CL.launch(launch(a)))");
  }

  @Test
  void aCaptureGetsEachBatchWithoutWhatThePolicyMadeOfIt() {
    MadeUpBatch unsampled = new MadeUpBatch(CAPTURED).under(6, UNSAMPLED).launch("a");
    rig.router.capture(unsampled.set(Word.IS_LAST, 1).build(), 0);
    rig.router.capture(new MadeUpBatch(SLOW).set(Word.SKIPPED, 4).launch("b").build(), 0);
    assertThat(rig.trees())
        .containsExactly("6>CL.launch(launch(a))", "batch b(CL.launch(launch(b)))");
    assertThat(rig.events)
        .flatMap(event -> event.attributes().asMap().keySet())
        .doesNotContain(Keys.KEPT_FOR, Keys.BATCHES_SKIPPED);
    assertThat(rig.router.spansSentOfUnfinished()).isEqualTo(3);
  }

  @Test
  void hiddenLayersAndKernelsLeaveNoGap() {
    rig = new Rig(Set.of(Layer.JAVA, Layer.DEVICE), List.of("noise*"));
    rig.accept(new MadeUpBatch(SAMPLED).launch("noise1").launch("a"));
    rig.accept(new MadeUpBatch(SAMPLED).under(7, KEEP).launch("noise2"));
    assertThat(rig.finish()).containsExactly("batch a(CL.launch(a))");
    assertThat(rig.source.excluded).containsExactlyInAnyOrder("noise1", "noise2");
  }

  @Test
  void callsInsideAChattyOneKeepTheApplicationsSpan() {
    MadeUpBatch batch = new MadeUpBatch(SAMPLED).under(7, KEEP);
    batch.java("CL.getInfo", OTHER).chatty().api("init", OTHER);
    rig.accept(batch);
    assertThat(rig.finish()).containsExactly("7>init");
  }

  @Test
  void childrenOfALostCallAreNotGivenAnotherParent() {
    MadeUpBatch batch = new MadeUpBatch(SAMPLED).under(7, KEEP);
    Call lost = batch.java("lost", OTHER);
    lost.api("orphan", OTHER);
    lost.unrecorded();
    batch.java("CL.next", OTHER);
    rig.accept(batch);
    assertThat(rig.finish()).containsExactly("7>CL.next");
    assertThat(rig.ledger.totals().dropped()).isEqualTo(Map.of("no_parent", 1L));
  }

  @Test
  void aCallThatNeverReturnsStillShowsWhatItDid() {
    MadeUpBatch batch = new MadeUpBatch(SAMPLED).set(Word.IS_UNFINISHED, 1);
    Call stuck = batch.java("stuck", OTHER);
    stuck.api("inner", OTHER);
    stuck.unrecorded();
    rig.accept(batch.without(Word.PENDING, 1));
    assertThat(rig.finish()).containsExactly("batch(inner)");
    assertThat(rig.ledger.totals().dropped()).isEqualTo(Map.of("unfinished", 1L));
  }

  @Test
  void aPauseIsShownOnce() {
    MadeUpBatch batch = new MadeUpBatch(SAMPLED).under(7, KEEP);
    rig.source.pauses.add(new Pause(batch.get(Word.START), Long.MAX_VALUE / 2));
    Call late = batch.enqueue("a");
    rig.acceptSoFar(batch);
    late.kernel("a", 1);
    rig.accept(batch);
    assertThat(rig.finish()).containsExactly("7>CL.launch(launch(a))", "7>GC pause");
  }

  @Test
  void theBatchesOfOneSpanShareASummary() {
    MadeUpBatch first = new MadeUpBatch(LEFT_OUT).under(7, SUMMARISE).launch("a").launch("a");
    MadeUpBatch second = new MadeUpBatch(LEFT_OUT).under(7, SUMMARISE).launch("b");
    rig.accept(first);
    rig.router.flush(rig.now, false);
    rig.accept(second);
    assertThat(rig.finish()).containsExactly("7>GPU summary");
    assertThat(ofLast(Keys.SUMMARY_LAUNCHES)).isEqualTo(3);
    assertThat(ofLast(Keys.SUMMARY_DEVICE_NS)).isEqualTo(3);
    assertThat(rig.events.get(0).durationNs())
        .isEqualTo(second.get(Word.END) - first.get(Word.START));
  }

  @Test
  void aSummaryHasNoDeviceTimeUnlessAllOfItWasMeasured() {
    rig.accept(new MadeUpBatch(LEFT_OUT).under(7, SUMMARISE).launch("a").without(Word.UNTIMED, 1));
    rig.finish();
    assertThat(ofLast(Keys.SUMMARY_DEVICE_NS)).isNull();
  }

  @Test
  void summariesAreBoundedAndTheRestIsCounted() {
    for (int span = 1; span <= 25_000; span++) {
      rig.accept(new MadeUpBatch(LEFT_OUT).under(span, SUMMARISE).launch("a"));
    }
    assertThat(rig.events.size()).as("not held back without end").isGreaterThan(18_000);
    assertThat(rig.finish()).hasSize(20_000);
    assertThat(rig.ledger.totals().dropped()).isEqualTo(Map.of("summary_limit", 5000L));
  }

  @Test
  void whatIsPastTheLimitOfACallIsSummarised() {
    rig.accept(new MadeUpBatch(SAMPLED).launch("a").excess(5));
    assertThat(rig.finish()).containsExactly("batch a(CL.launch(launch(a)) GPU summary)");
    assertThat(ofLast(Keys.SUMMARY_LAUNCHES)).isEqualTo(5);
    assertThat(rig.ledger.totals().dropped()).isEqualTo(Map.of("call_too_large", 5L));
  }

  @Test
  void aBatchWithHolesOrWithoutRoomBecomesASummary() {
    rig.accept(new MadeUpBatch(SAMPLED).under(7, KEEP).launch("a").without(Word.LOST, 2));
    rig.queueIsFull = true;
    rig.accept(new MadeUpBatch(SAMPLED).under(8, KEEP).launch("a"));
    assertThat(rig.finish()).containsExactly("7>GPU summary", "8>GPU summary");
    assertThat(rig.ledger.totals().dropped()).isEqualTo(Map.of("ring_full", 5L, "queue_full", 3L));
  }

  @Test
  void failuresPayForTheirSpansAndThenComeAlone() {
    for (int request = 1; request <= 10; request++) {
      MadeUpBatch batch = new MadeUpBatch(ERROR).under(request, UNSAMPLED);
      for (int i = 0; i < 600; i++) {
        batch.launch("a");
      }
      batch.java("CL.query", OTHER).api("query", OTHER).failed("CL_INVALID_VALUE");
      rig.accept(batch);
    }
    assertThat(rig.finish()).contains("3>CL.launch(launch(a))", "10>CL.query(query)");
    assertThat(rig.events.stream().filter(e -> "CL_INVALID_VALUE".equals(e.failure()))).hasSize(10);
    assertThat(rig.events).hasSize(3 * 1802 + 7 * 3);
    assertThat(ofLast(Keys.SUMMARY_LAUNCHES)).isEqualTo(600);
  }

  @Test
  void aLateFailureInACutBatchGetsItsCalls() {
    MadeUpBatch batch = new MadeUpBatch(ERROR).without(Word.LOST, 1);
    batch.java("CL.query", OTHER).failed("CL_INVALID_VALUE");
    Call late = batch.launch("fine").enqueue("a");
    rig.acceptSoFar(batch);
    late.kernel("a", 0).failed("CL_OUT_OF_RESOURCES");
    rig.accept(batch);
    assertThat(rig.finish())
        .containsExactly("batch fine(CL.query CL.launch(launch(a)) GPU summary)");
  }
}
