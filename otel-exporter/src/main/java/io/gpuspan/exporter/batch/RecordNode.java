package io.gpuspan.exporter.batch;

import io.gpuspan.hooks.record.Record;
import io.gpuspan.hooks.record.RecordedBatch;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One record of a kept batch, in its tree, with what its children reveal about it. */
final class RecordNode {
  final Record record;
  final Layer layer;
  final Operation operation;
  @Nullable RecordNode parent;
  @Nullable Record stack;

  // The record's own times, except for a range; see RangeNesting.
  long start;
  long end;
  boolean isPartial;

  private final int ownKernel;
  private int childKernel;
  private boolean severalKernels;
  private @Nullable Record copy;
  private boolean severalCopies;

  private RecordNode(Record record) {
    this.record = record;
    layer = record.layer();
    operation = record.operation();
    ownKernel = record.kernel();
    start = record.start();
    end = record.end();
  }

  /** Returns a node for each of a batch's records, in their order. */
  static List<RecordNode> tree(RecordedBatch batch) {
    List<RecordNode> nodes = new ArrayList<>(batch.sizeInWords() / Record.HEADER_WORDS);
    for (Record record : batch) {
      nodes.add(new RecordNode(record));
    }
    // By id, with open addressing.
    @Nullable RecordNode[] calls = new RecordNode[Integer.highestOneBit(nodes.size() + 1) * 4];
    for (RecordNode node : nodes) {
      if (node.record.id() != 0) {
        calls[slotOf(calls, node.record.id())] = node;
      }
    }
    for (RecordNode node : nodes) {
      long parent = node.record.parent();
      node.parent = parent == 0 ? null : calls[slotOf(calls, parent)];
    }
    boolean hasRanges = false;
    for (RecordNode node : nodes) {
      node.informAncestors();
      hasRanges |= node.layer == Layer.RANGE;
    }
    if (hasRanges) {
      RangeNesting.nest(nodes, batch.is(RecordedBatch.Word.IS_UNFINISHED));
    }
    return nodes;
  }

  private static int slotOf(@Nullable RecordNode[] calls, long id) {
    for (int slot = ((int) id * 0x9E3779B9) >>> 8; ; slot++) {
      RecordNode call = calls[slot & (calls.length - 1)];
      if (call == null || call.record.id() == id) {
        return slot & (calls.length - 1);
      }
    }
  }

  /** Tells the calls above what this one launched or copied; a Java wrapper sees only handles. */
  private void informAncestors() {
    for (RecordNode above = parent; ownKernel != 0 && above != null; above = above.parent) {
      above.severalKernels |= above.childKernel != 0 && above.childKernel != ownKernel;
      above.childKernel = ownKernel;
    }
    if (record.isStack() && parent != null) {
      parent.stack = record;
    }
    if (layer == Layer.API && operation == Operation.COPY && parent != null) {
      parent.severalCopies = parent.copy != null;
      parent.copy = record;
    }
  }

  /** Returns the outermost of the records above it, or itself. */
  RecordNode top() {
    RecordNode top = this;
    while (top.parent != null) {
      top = top.parent;
    }
    return top;
  }

  int depth() {
    int depth = 0;
    for (RecordNode above = parent; above != null; above = above.parent) {
      depth++;
    }
    return depth;
  }

  /** Returns the string id of the one kernel that this launched, or 0. */
  int kernel() {
    if (ownKernel != 0 || operation != Operation.LAUNCH) {
      return ownKernel;
    }
    return severalKernels ? 0 : childKernel;
  }

  /** Returns the one api call that did this copy's work, if there is just one. */
  @Nullable Record copy() {
    return operation == Operation.COPY && !severalCopies ? copy : null;
  }
}
