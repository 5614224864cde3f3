package io.gpuspan.exporter.batch;

import static io.gpuspan.model.Operation.COPY;
import static io.gpuspan.model.Operation.LAUNCH;
import static io.gpuspan.model.Operation.OTHER;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.exporter.batch.Rig.Call;
import io.gpuspan.exporter.sampling.Sample;
import io.gpuspan.hooks.record.Records;
import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatcherTest {
  private Rig rig = new Rig();

  private void download(long lane) {
    rig.api(lane, "read", COPY)
        .with(Records.COPY_DIRECTION, "device_to_host")
        .flag(Records.SYNCHRONISES)
        .end();
  }

  @Test
  void aBatchRunsFromUploadToDownloadEvenPastAWait() {
    for (String kernel : List.of("a", "b")) {
      rig.api(1, "write", COPY).end();
      rig.launch(1, kernel, 0).end();
      rig.sync(1);
      download(1);
    }
    assertThat(rig.finish())
        .containsExactly(
            "batch a(write CL.launch(launch(a)) finish read)",
            "batch b(write CL.launch(launch(b)) finish read)");
    assertThat(rig.events.stream().map(Event::traceId).distinct()).hasSize(2);
  }

  @Test
  void workJoinsTheApplicationsSpanAndLeavesItWithTheCall() {
    Call first = rig.launch(1, "a", 7);
    Call second = rig.launch(1, "b", 8);
    second.end();
    first.end();
    assertThat(rig.finish())
        .containsExactlyInAnyOrder("7>CL.launch(launch(a))", "8>CL.launch(launch(b))");
    assertThat(rig.events).allMatch(event -> event.traceId().endsWith("0abc"));
    assertThat(rig.events.get(0).attributes().get(Keys.KERNEL_NAME)).isEqualTo("a");
  }

  @Test
  void deviceWorkMayFinishBeforeItsCallReturns() {
    Call api = rig.api(1, "memcpy", COPY).flag(Records.SYNCHRONISES);
    api.device("copy").end();
    api.end();
    assertThat(rig.trees()).containsExactly("batch(memcpy(copy))");
  }

  @Test
  void lateDeviceWorkHoldsUpNothingAndStillFindsItsCall() {
    Call late = rig.launch(1, "a", 0);
    rig.flushAfter(2 * Batcher.IDLE_NS);
    assertThat(rig.trees()).containsExactly("batch a(CL.launch(launch))");
    late.end();
    assertThat(rig.finish()).containsExactly("batch a(CL.launch(launch(a)))");
  }

  @Test
  void aThreadInsideALongCallKeepsItsBatchOpen() {
    rig.api(1, "write", COPY).end();
    rig.busy = true;
    rig.flushAfter(2 * Batcher.IDLE_NS);
    rig.sync(1);
    assertThat(rig.finish()).containsExactly("batch(write finish)");
  }

  @Test
  void aSlowKernelRescuesABatchThatWasPassedOver() {
    rig.sampler.sample(Sample.parse("off"));
    rig.sampler.slowNs(1_000_000);
    rig.launch(1, "quick", 0).end();
    download(1);
    Call slow = rig.launch(1, "slow", 0);
    rig.flushAfter(2 * Batcher.IDLE_NS);
    assertThat(rig.events).isEmpty();
    slow.end();
    assertThat(rig.finish()).containsExactly("batch slow(CL.launch(launch(slow)))");
    assertThat(rig.events.get(0).attributes().get(Keys.KEPT_FOR)).isEqualTo("slow");
    assertThat(rig.events.get(0).attributes().get(Keys.BATCHES_SKIPPED)).isEqualTo(1);
  }

  @Test
  void aFailureIsKeptWithSamplingOff() {
    rig.sampler.sample(Sample.parse("off"));
    rig.api(1, "bad", OTHER).failed("CL_INVALID_VALUE").end();
    assertThat(rig.finish()).containsExactly("batch(bad)");
    assertThat(rig.events.get(1).failure()).isEqualTo("CL_INVALID_VALUE");
  }

  @Test
  void hiddenLayersAndKernelsLeaveNoGap() {
    rig = new Rig(Set.of(Layer.JAVA, Layer.DEVICE), List.of("noise*"), 1 << 20);
    rig.launch(1, "noise1", 0).end();
    rig.launch(1, "a", 0).end();
    rig.launch(2, "noise2", 0).end();
    assertThat(rig.finish()).containsExactly("batch a(CL.launch(a))");
  }

  @Test
  void callsInsideAChattyOneKeepTheApplicationsSpan() {
    Call chatty = rig.java(1, "CL.getInfo", OTHER, 7).flag(Records.NO_SPAN);
    chatty.api("init", OTHER).end();
    chatty.end();
    assertThat(rig.finish()).containsExactly("7>init");
  }

  @Test
  void childrenOfALostCallAreNotGivenAnotherParent() {
    rig.java(1, "lost", OTHER, 7).api("orphan", OTHER).end();
    rig.java(1, "CL.next", OTHER, 8).end();
    assertThat(rig.finish()).containsExactly("8>CL.next");
    assertThat(rig.ledger.totals().dropped()).isEqualTo(Map.of("no_parent", 1L));
  }

  @Test
  void aCallThatNeverReturnsStillShowsWhatItDid() {
    Call api = rig.java(1, "stuck", LAUNCH, 0).api("launch", LAUNCH);
    api.device("never");
    api.end();
    assertThat(rig.finish()).containsExactly("batch(launch)");
    assertThat(rig.ledger.totals().dropped()).isEqualTo(Map.of("unfinished", 1L));
  }

  @Test
  void onlyOverlappingPausesAreShown() {
    rig.pauses.add(rig.now - 20, rig.now - 10);
    rig.api(1, "write", COPY).end();
    rig.pauses.add(rig.now + 1, rig.now + 50);
    rig.now += 100;
    rig.sync(1);
    assertThat(rig.finish()).containsExactly("batch(write GC pause finish)");
  }

  @Test
  void batchesAndCallsAreCapped() {
    for (int i = 0; i < 2 * Batcher.MAX_BATCH_SPANS; i++) {
      rig.api(1, "call", OTHER).end();
    }
    assertThat(rig.trees()).hasSize(2);
    Call huge = rig.java(1, "huge", OTHER, 0);
    for (int i = 0; i < Batcher.MAX_CALL_SPANS + 5; i++) {
      huge.api("call", OTHER).end();
    }
    huge.end();
    assertThat(rig.finish()).hasSize(3);
    assertThat(rig.ledger.totals().dropped()).isEqualTo(Map.of("call_too_large", 5L));
  }

  @Test
  void aCappedCallKeepsTheDeviceWorkOfTheCallsThatItKept() {
    Call huge = rig.java(1, "huge", OTHER, 0);
    List<Call> running = new ArrayList<>();
    for (int i = 0; i < Batcher.MAX_CALL_SPANS + 5; i++) {
      Call api = huge.api("launch", LAUNCH);
      running.add(api.device("a"));
      api.end();
    }
    running.forEach(Call::end);
    huge.end();
    rig.batcher.closeAll();
    assertThat(rig.batcher.awaitsDevice()).isFalse();
    assertThat(rig.finish()).hasSize(1);
    assertThat(rig.ledger.totals().dropped()).isEqualTo(Map.of("call_too_large", 10L));
  }

  /** With little memory spans are lost, but never misplaced or left out of the books. */
  @ParameterizedTest
  @CsvSource({"1,1000000", "2,1000000", "3,20000", "4,3000"})
  void anyInterleavingGivesTrueTrees(long seed, long limitWords) {
    rig = new Rig(Set.of(Layer.values()), List.of(), limitWords);
    Random random = new Random(seed);
    List<Call> running = new ArrayList<>();
    int launches = 0;
    for (int step = 0; step < 5000; step++) {
      long lane = 1L + random.nextInt(20);
      int action = random.nextInt(100);
      if (action < 45) {
        running.add(rig.launch(lane, "k" + lane, 0));
        launches++;
      } else if (action < 85 && !running.isEmpty()) {
        running.remove(random.nextInt(running.size())).end();
      } else if (action < 99) {
        rig.sync(lane);
      } else {
        rig.flushAfter(random.nextInt(2_000_000_000));
      }
    }
    running.forEach(Call::end);
    assertThat(rig.finish()).allMatch(tree -> tree.startsWith("batch"));

    Map<Long, Event> byId = rig.events.stream().collect(Collectors.toMap(Event::id, e -> e));
    List<Event> kernels = rig.events.stream().filter(e -> e.layer() == Layer.DEVICE).toList();
    for (Event kernel : kernels) {
      Event call = byId.get(kernel.parent());
      assertThat(kernel.name()).isEqualTo("k" + call.attributes().get(Keys.OS_THREAD_ID));
      assertThat(kernel.traceId()).isEqualTo(call.traceId());
    }
    assertThat(kernels.size() == launches).isEqualTo(limitWords == 1_000_000);
  }
}
