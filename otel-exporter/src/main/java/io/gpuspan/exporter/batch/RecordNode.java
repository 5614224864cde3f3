package io.gpuspan.exporter.batch;

import io.gpuspan.hooks.record.Records;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import org.jspecify.annotations.Nullable;

/** One record of a kept batch, in its tree, with what its children reveal about it. */
final class RecordNode {
  final long[] words;
  final int at;
  final Layer layer;
  final Operation operation;
  @Nullable RecordNode parent;

  private final int ownKernel;
  private int childKernel;
  private boolean severalKernels;
  private @Nullable RecordNode copy;
  private boolean severalCopies;

  RecordNode(long[] words, int at) {
    this.words = words;
    this.at = at;
    layer = Records.layer(words, at);
    operation = Records.operation(words, at);
    ownKernel = Records.kernel(words, at);
  }

  long id() {
    return Records.id(words, at);
  }

  /** Tells the calls above what this one launched or copied; a Java wrapper sees only handles. */
  void informAncestors() {
    for (RecordNode above = parent; ownKernel != 0 && above != null; above = above.parent) {
      above.severalKernels |= above.childKernel != 0 && above.childKernel != ownKernel;
      above.childKernel = ownKernel;
    }
    if (layer == Layer.API && operation == Operation.COPY && parent != null) {
      parent.severalCopies = parent.copy != null;
      parent.copy = this;
    }
  }

  /** Returns the string id of the one kernel that this launched, or 0. */
  int kernel() {
    if (ownKernel != 0 || operation != Operation.LAUNCH) {
      return ownKernel;
    }
    return severalKernels ? 0 : childKernel;
  }

  /** Returns the one api call that did this copy's work, if there is just one. */
  @Nullable RecordNode copy() {
    return operation == Operation.COPY && !severalCopies ? copy : null;
  }
}
