package io.gpuspan.exporter.batch;

import io.gpuspan.model.Layer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Puts a batch's ranges into its tree. They need not nest with calls or with each other, so no
 * record names one as its parent. Instead a range takes what lies wholly within its time, of the
 * work of the batch's own thread.
 */
final class RangeNesting {
  private static final long NO_END = Long.MAX_VALUE;
  private static final Comparator<RecordNode> OUTER_FIRST =
      (a, b) -> a.start != b.start ? Long.compare(a.start, b.start) : Long.compare(b.end, a.end);

  private RangeNesting() {}

  /** With {@code isUnfinished}, the outermost call has no record, and what is in it no parent. */
  static void nest(List<RecordNode> nodes, boolean isUnfinished) {
    List<RecordNode> byTime = new ArrayList<>(nodes.size());
    for (RecordNode node : nodes) {
      if (node.record.isEndOfRange()) {
        if (node.parent != null) {
          node.parent.end = node.record.end();
          node.parent.isPartial = node.record.isPartialRange();
        }
      } else if (node.layer == Layer.RANGE) {
        node.end = NO_END;
        node.isPartial = true;
        byTime.add(node);
      } else if (node.layer != Layer.DEVICE
          && !node.record.isStack()
          && node.record.adopter() == 0) {
        byTime.add(node);
      }
    }
    byTime.sort(OUTER_FIRST);
    for (int i = 0; i < byTime.size(); i++) {
      if (byTime.get(i).isPartial) {
        shrink(byTime.get(i), byTime.subList(i + 1, byTime.size()));
      }
    }
    byTime.sort(OUTER_FIRST); // stable, so a range stays ahead of the one call that it shrank to
    adopt(byTime, isUnfinished);
  }

  /** A part of a range stands for just what it holds of this batch. */
  private static void shrink(RecordNode range, List<RecordNode> later) {
    long start = NO_END;
    long end = range.start;
    for (RecordNode node : later) {
      if (node.start > range.end) {
        break;
      }
      if (node.end <= range.end && !node.isPartial) {
        start = Math.min(start, node.start);
        end = Math.max(end, node.end);
      }
    }
    range.start = Math.min(start, end);
    range.end = end;
  }

  private static void adopt(List<RecordNode> byTime, boolean isUnfinished) {
    List<RecordNode> open = new ArrayList<>();
    for (RecordNode node : byTime) {
      open.removeIf(earlier -> earlier.end < node.start);
      if (node.layer == Layer.RANGE) {
        node.parent = callAround(node, open);
      }
      if (node.parent != null || node.record.parent() == 0 || isUnfinished) {
        node.parent = rangeOrCallAround(node, node.parent, open);
      }
      open.add(node);
    }
  }

  private static @Nullable RecordNode callAround(RecordNode range, List<RecordNode> open) {
    for (int i = open.size() - 1; i >= 0; i--) {
      if (open.get(i).layer != Layer.RANGE && open.get(i).end >= range.end) {
        return open.get(i);
      }
    }
    return null;
  }

  /** A range that outlasts a call cannot come between that call and its children. */
  private static @Nullable RecordNode rangeOrCallAround(
      RecordNode node, @Nullable RecordNode call, List<RecordNode> open) {
    for (int i = open.size() - 1; i >= 0; i--) {
      RecordNode range = open.get(i);
      if (range.layer == Layer.RANGE && range.end >= node.end && callAbove(range) == call) {
        return range;
      }
    }
    return call;
  }

  private static @Nullable RecordNode callAbove(RecordNode range) {
    RecordNode above = range.parent;
    while (above != null && above.layer == Layer.RANGE) {
      above = above.parent;
    }
    return above;
  }
}
