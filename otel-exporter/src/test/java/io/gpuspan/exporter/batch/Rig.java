package io.gpuspan.exporter.batch;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.exporter.metrics.Loss;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.sampling.KernelFilter;
import io.gpuspan.hooks.record.RecordedBatch.Word;
import io.gpuspan.model.Event;
import io.gpuspan.model.Layer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The pipeline from the router to the decoder, fed with made-up batches. */
final class Rig {
  final List<Event> events = new ArrayList<>();
  final SpanLedger ledger = new SpanLedger();
  final MadeUpSource source = new MadeUpSource();
  final BatchRouter router;
  boolean queueIsFull;
  @Nullable String changedSample;
  long now;
  private long spansMade;

  Rig() {
    this(Set.of(Layer.values()), List.of());
  }

  Rig(Set<Layer> layers, List<String> exclude) {
    KernelFilter filter = new KernelFilter(List.of(), exclude, source::text);
    BatchDecoder decoder = new BatchDecoder(source, layers, ledger);
    router =
        new BatchRouter(
            source,
            filter,
            new WallClock(() -> 0),
            time -> changedSample,
            null,
            ledger,
            spans -> {
              if (queueIsFull && !spans.isUrgent()) {
                ledger.droppedQuietly(Loss.QUEUE_FULL, spans.count());
                return false;
              }
              List<Event> decoded = spans.events(decoder);
              ledger.exported(decoded.size());
              events.addAll(decoded);
              return true;
            });
  }

  /** Hands on a batch whose device work may yet come. */
  void acceptSoFar(MadeUpBatch batch) {
    router.accept(batch.build(), now);
  }

  void accept(MadeUpBatch batch) {
    acceptSoFar(batch.set(Word.IS_LAST, 1));
    spansMade += batch.get(Word.SPANS);
  }

  /** Ends the run, checks the books, and returns each trace as {@code root(child(..) child)}. */
  List<String> finish() {
    router.flush(now, true);
    SpanLedger.Totals totals = ledger.totals();
    assertThat(totals.seen())
        .isEqualTo(totals.exported() + totals.sampledOut() + totals.droppedInAll());
    if (totals.dropped().isEmpty()) {
      long added =
          events.stream().filter(e -> e.layer() == Layer.BATCH || e.layer() == Layer.JVM).count();
      assertThat(totals.seen()).isEqualTo(spansMade + added);
    }
    return trees();
  }

  List<String> trees() {
    Set<Long> ids = events.stream().map(Event::id).collect(Collectors.toSet());
    assertThat(ids).hasSameSizeAs(events);
    Map<Long, List<Event>> children = events.stream().collect(Collectors.groupingBy(Event::parent));
    return events.stream()
        .filter(event -> !ids.contains(event.parent()))
        .map(root -> (root.parent() == 0 ? "" : root.parent() + ">") + tree(root, children))
        .toList();
  }

  private static String tree(Event event, Map<Long, List<Event>> children) {
    List<Event> below = children.getOrDefault(event.id(), List.of());
    return below.isEmpty()
        ? event.name()
        : below.stream()
            .map(child -> tree(child, children))
            .collect(Collectors.joining(" ", event.name() + "(", ")"));
  }
}
