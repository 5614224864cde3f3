package io.gpuspan.exporter.batch;

import io.gpuspan.exporter.metrics.Loss;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.hooks.record.LongWork;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.RecordedBatch;
import io.gpuspan.hooks.record.RecordedBatch.Word;
import io.gpuspan.hooks.record.Verdict;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Turns a kept batch into events, leaving out what the options hide. One thread uses it. */
public final class BatchDecoder {
  private static final Comparator<RecordNode> PARENTS_FIRST =
      (a, b) ->
          a.start != b.start
              ? Long.compare(a.start, b.start)
              : Integer.compare(a.depth(), b.depth());

  private final RecordSource source;
  private final RecordAttributes reader;
  private final Set<Layer> layers;
  private final SpanLedger ledger;

  public BatchDecoder(RecordSource source, Set<Layer> layers, SpanLedger ledger) {
    this.source = source;
    this.reader = new RecordAttributes(source);
    this.layers = layers;
    this.ledger = ledger;
  }

  /**
   * Returns the events, parents first, and enters the rest of the batch's spans in the ledger. An
   * event is made only when it is read, since those of a large batch would fill a small heap.
   */
  List<Event> decode(KeptBatch kept) {
    RecordedBatch batch = kept.batch();
    List<RecordNode> nodes = RecordNode.tree(batch);
    List<RecordNode> shown = new ArrayList<>(kept.count());
    int orphans = 0;
    for (RecordNode node : nodes) {
      if (kept.includes(node.record) && isShown(node) && !kept.excludes(node)) {
        if (node.top().record.parent() == 0 || batch.is(Word.IS_UNFINISHED)) {
          shown.add(node);
        } else {
          orphans++;
        }
      }
    }
    shown.sort(PARENTS_FIRST);
    // Spans that come later need the batch's span, even if nothing else is shown now.
    boolean any = !shown.isEmpty() || (kept.isFirst() && kept.moreFollows());
    int callsFrom = any && kept.hasOwnSpan() ? 1 : 0;
    int pausesFrom = callsFrom + shown.size();
    int count = any ? pausesFrom + kept.pauses().size() : 0;
    String traceId = SpanIds.trace(batch);
    List<Event> events =
        new AbstractList<>() {
          @Override
          public int size() {
            return count;
          }

          @Override
          public Event get(int index) {
            Event event;
            if (index < callsFrom) {
              event = batchSpan(nodes, kept, traceId);
            } else if (index < pausesFrom) {
              event = event(shown.get(index - callsFrom), kept, traceId);
            } else {
              event = pauseSpan(kept.pauses().get(index - pausesFrom), kept, traceId);
            }
            return index == 0 && kept.isFirst() ? asFirst(event, kept) : event;
          }
        };
    // Last, since a full heap before this has the whole batch counted as lost.
    ledger.dropped(Loss.NO_PARENT, orphans);
    ledger.sampledOut(kept.count() - count - orphans);
    return events;
  }

  private boolean isShown(RecordNode node) {
    return layers.contains(node.layer) && node.record.isSpan();
  }

  private Event event(RecordNode node, KeptBatch kept, String traceId) {
    RecordNode parent = node.parent;
    while (parent != null && !isShown(parent)) {
      parent = parent.parent;
    }
    RecordedBatch batch = kept.batch();
    LongWork blocker = Blockers.of(node.record, kept.blockers());
    RecordAttributes.Shape shape = reader.read(node, kept, blocker == null ? 0 : blocker.name());
    return new Event(
        traceId,
        SpanIds.span(batch, node.record),
        parent == null ? SpanIds.root(batch) : SpanIds.span(batch, parent.record),
        shape.name(),
        node.layer,
        node.start + kept.wallOffset(),
        node.end + kept.wallOffset(),
        shape.template().fill(reader.numbers()),
        shape.failure(),
        blocker != null && kept.hasSpanOf(blocker) ? List.of(SpanIds.link(blocker)) : List.of(),
        kept.traceState());
  }

  private Event batchSpan(List<RecordNode> nodes, KeptBatch kept, String traceId) {
    RecordedBatch batch = kept.batch();
    long start = batch.get(Word.START);
    long end = batch.get(Word.END);
    for (RecordNode node : nodes) {
      if (node.layer == Layer.RANGE && node.record.isSpan()) {
        start = Math.min(start, node.start);
        end = Math.max(end, node.end);
      }
    }
    return new Event(
        traceId,
        SpanIds.root(batch),
        0,
        batchName(nodes, kept),
        Layer.BATCH,
        start + kept.wallOffset(),
        end + kept.wallOffset(),
        kept.labels().attributes().toBuilder()
            .put(Keys.LAYER, Layer.BATCH.label())
            .put(Keys.OS_THREAD_ID, batch.is(Word.OS_THREAD) ? batch.get(Word.OS_THREAD) : null)
            .build(),
        null);
  }

  private String batchName(List<RecordNode> nodes, KeptBatch kept) {
    int first = 0;
    for (RecordNode node : nodes) {
      if (node.record.hasUnknownOwner()) {
        return "batch (owner unknown)";
      }
      first = first != 0 || kept.excludes(node.kernel()) ? first : node.kernel();
    }
    String kernel = source.text(first);
    return kernel == null ? "batch" : "batch " + kernel;
  }

  private static Event pauseSpan(RecordSource.Pause pause, KeptBatch kept, String traceId) {
    return new Event(
        traceId,
        SpanIds.within(kept.batch(), pause.start()),
        SpanIds.root(kept.batch()),
        "GC pause",
        Layer.JVM,
        pause.start() + kept.wallOffset(),
        pause.end() + kept.wallOffset(),
        kept.labels().attributes().toBuilder().put(Keys.LAYER, Layer.JVM.label()).build(),
        null,
        List.of(),
        kept.traceState());
  }

  private static Event asFirst(Event first, KeptBatch kept) {
    RecordedBatch batch = kept.batch();
    List<Event.Link> links = kept.labels().links();
    Verdict verdict = batch.verdict();
    long skipped = batch.get(Word.SKIPPED);
    boolean exceptional = verdict != Verdict.SAMPLED && verdict != Verdict.CAPTURED;
    if (!exceptional && skipped == 0 && links.isEmpty() && kept.sample() == null) {
      return first;
    }
    Attributes.Builder attributes = first.attributes().toBuilder().put(Keys.SAMPLE, kept.sample());
    if (exceptional) {
      attributes.put(Keys.KEPT_FOR, verdict.name().toLowerCase(Locale.ROOT));
    }
    if (skipped > 0) {
      attributes.put(Keys.BATCHES_SKIPPED, skipped);
    }
    return first
        .withAttributes(attributes.build())
        .withLinks(links.isEmpty() ? first.links() : links);
  }
}
