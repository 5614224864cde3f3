package io.gpuspan.exporter.batch;

import io.gpuspan.exporter.metrics.Loss;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.sampling.KernelFilter;
import io.gpuspan.exporter.sampling.Verdict;
import io.gpuspan.hooks.record.LongMap;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.Records;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Turns a kept batch into events, leaving out what the options hide. One thread uses it. */
public final class BatchDecoder {
  private static final Comparator<Event> PARENTS_FIRST =
      (a, b) ->
          a.startNs() != b.startNs()
              ? Long.compare(a.startNs(), b.startNs())
              : a.layer().compareTo(b.layer());

  private enum Fate {
    SHOWN,
    HIDDEN,
    ORPHANED
  }

  private final RecordSource source;
  private final RecordAttributes reader;
  private final Set<Layer> layers;
  private final KernelFilter filter;
  private final SpanLedger ledger;

  public BatchDecoder(
      RecordSource source, Set<Layer> layers, KernelFilter filter, SpanLedger ledger) {
    this.source = source;
    this.reader = new RecordAttributes(source);
    this.layers = layers;
    this.filter = filter;
    this.ledger = ledger;
  }

  /** Returns the events, parents first, and enters the rest of the batch's spans in the ledger. */
  public List<Event> decode(KeptBatch batch) {
    List<RecordNode> nodes = tree(batch.words);
    long root = batch.applicationSpan != 0 ? batch.applicationSpan : SpanIds.extraSpan(batch.id, 0);
    List<Event> events = new ArrayList<>(batch.spans);
    int orphans = 0;
    for (RecordNode node : nodes) {
      if (node.at >= batch.from && !Records.has(node.words, node.at, Records.NO_SPAN)) {
        Fate fate = fate(node, batch);
        if (fate == Fate.SHOWN) {
          events.add(event(node, batch, root));
        }
        orphans += fate == Fate.ORPHANED ? 1 : 0;
      }
    }
    // Device spans that come later need the batch's span, even if nothing else is shown now.
    if (!events.isEmpty() || (batch.from == 0 && batch.moreFollows)) {
      addExtraSpans(batch, root, nodes.get(0), events);
      events.sort(PARENTS_FIRST);
      annotateFirst(batch, events);
    }
    ledger.dropped(Loss.NO_PARENT, orphans);
    ledger.sampledOut(batch.spans - events.size() - orphans);
    return events;
  }

  private static List<RecordNode> tree(long[] words) {
    List<RecordNode> nodes = new ArrayList<>();
    LongMap<RecordNode> calls = new LongMap<>();
    for (int at = 0; at < words.length; at += Records.length(words, at)) {
      RecordNode node = new RecordNode(words, at);
      nodes.add(node);
      if (node.layer != Layer.DEVICE) {
        calls.put(node.id(), node);
      }
    }
    for (RecordNode node : nodes) {
      node.parent = calls.get(Records.parent(words, node.at));
    }
    nodes.forEach(RecordNode::informAncestors);
    return nodes;
  }

  private Fate fate(RecordNode node, KeptBatch batch) {
    boolean hidden = !isShown(node);
    RecordNode top = node;
    for (RecordNode above = node; above != null; above = above.parent) {
      hidden |= above.kernel() != 0 && !filter.admits(above.kernel());
      top = above;
    }
    if (hidden) {
      return Fate.HIDDEN;
    }
    return Records.parent(top.words, top.at) == 0 || batch.adoptsOrphans
        ? Fate.SHOWN
        : Fate.ORPHANED;
  }

  private boolean isShown(RecordNode node) {
    return layers.contains(node.layer) && !Records.has(node.words, node.at, Records.NO_SPAN);
  }

  private Event event(RecordNode node, KeptBatch batch, long root) {
    RecordNode parent = node.parent;
    while (parent != null && !isShown(parent)) {
      parent = parent.parent;
    }
    return new Event(
        batch.traceId,
        SpanIds.span(node.id()),
        parent == null ? root : SpanIds.span(parent.id()),
        reader.name(node),
        node.layer,
        Records.start(node.words, node.at) + batch.wallOffset,
        Records.end(node.words, node.at) + batch.wallOffset,
        reader.of(node),
        reader.failure(node));
  }

  private void addExtraSpans(KeptBatch batch, long root, RecordNode first, List<Event> events) {
    if (batch.hasOwnSpan()) {
      String kernel = source.text(batch.firstKernel);
      events.add(
          new Event(
              batch.traceId,
              root,
              0,
              kernel == null ? "batch" : "batch " + kernel,
              Layer.BATCH,
              batch.start + batch.wallOffset,
              batch.end + batch.wallOffset,
              reader.ofBatch(first),
              null));
    }
    for (GcPauses.Pause pause : batch.pauses) {
      events.add(
          new Event(
              batch.traceId,
              SpanIds.extraSpan(batch.id, pause.start()),
              root,
              "GC pause",
              Layer.JVM,
              pause.start() + batch.wallOffset,
              pause.end() + batch.wallOffset,
              Attributes.builder().put(Keys.LAYER, Layer.JVM.label()).build(),
              null));
    }
  }

  private static void annotateFirst(KeptBatch batch, List<Event> events) {
    boolean exceptional = batch.verdict != Verdict.SAMPLED;
    if (batch.from != 0 || events.isEmpty() || (!exceptional && batch.skippedBefore == 0)) {
      return;
    }
    Event first = events.get(0);
    Attributes.Builder attributes = first.attributes().toBuilder();
    if (exceptional) {
      attributes.put(Keys.KEPT_FOR, batch.verdict.name().toLowerCase(Locale.ROOT));
    }
    if (batch.skippedBefore > 0) {
      attributes.put(Keys.BATCHES_SKIPPED, (Long) batch.skippedBefore);
    }
    events.set(
        0,
        new Event(
            first.traceId(),
            first.id(),
            first.parent(),
            first.name(),
            first.layer(),
            first.startNs(),
            first.endNs(),
            attributes.build(),
            first.failure()));
  }
}
