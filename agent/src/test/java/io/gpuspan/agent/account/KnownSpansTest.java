package io.gpuspan.agent.account;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KnownSpansTest {
  private final KnownSpans spans = new KnownSpans();

  @Test
  void aTraceCanHaveManyRequestsAndStandsInForAnUnknownSpan() {
    SpanFacts[] requests = new SpanFacts[1000];
    for (int i = 0; i < requests.length; i++) {
      requests[i] = request();
      spans.add(7, i + 1, "id", requests[i]);
    }

    for (int i = 0; i < requests.length; i++) {
      assertThat(spans.get(7, i + 1)).isSameAs(requests[i]);
    }
    assertThat(spans.get(7, -1)).isNull();
    assertThat(spans.use(7, -1)).isSameAs(requests[0]);
    assertThat(spans.use(8, 1)).isNull();
  }

  @Test
  void anOpenSpanOutlastsAnyNumberOfOthersOnAnyThreads() {
    SpanFacts open = request();
    spans.add(7, 1, "id", open);

    IntStream.range(0, 8).parallel().forEach(thread -> pass(100_000));

    assertThat(spans.get(7, 1)).isSameAs(open);
    assertThat(spans.use(7, 2)).isSameAs(open);
  }

  @Test
  void anEndedSpanLastsWhileTheApplicationHasItsId() {
    String id = new String(new char[] {'1'});
    WeakReference<SpanFacts> facts = addEnded(id);
    passAndCollect();
    assertThat(spans.get(7, 1)).isNotNull();

    assertThat(id).isEqualTo("1"); // keeps it alive until here
    id = null;
    passAndCollect();
    assertThat(facts.get()).isNull();
  }

  @Test
  void spansThatNeverEndAreBounded() {
    int count = 3 * KnownSpans.MAX_LASTING;
    for (int i = 1; i <= count; i++) {
      spans.add(-i, i, "id", request());
    }

    assertThat(IntStream.rangeClosed(1, count).filter(i -> spans.get(-i, i) != null).count())
        .isLessThan(KnownSpans.MAX_LASTING);
    assertThat(spans.get(-1, 1)).isNotNull();
    assertThat(spans.get(-count, count)).isNotNull();
  }

  private WeakReference<SpanFacts> addEnded(String id) {
    SpanFacts facts = request();
    spans.add(7, 1, id, facts);
    spans.end(7, 1);
    return new WeakReference<>(facts);
  }

  private void passAndCollect() {
    for (int i = 0; i < 40; i++) {
      pass(2000);
      System.gc();
    }
  }

  private void pass(int count) {
    for (int i = 0; i < count; i++) {
      long trace = ThreadLocalRandom.current().nextLong();
      SpanFacts facts = request();
      spans.add(trace, ~trace, Long.toString(trace), facts);
      spans.end(trace, ~trace);
    }
  }

  private static SpanFacts request() {
    return SpanFacts.start("request", true, null, 0);
  }
}
