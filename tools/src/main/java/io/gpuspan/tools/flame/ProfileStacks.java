package io.gpuspan.tools.flame;

import io.gpuspan.model.CallSite;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.model.profile.Requester;
import io.gpuspan.model.profile.Work;
import io.gpuspan.tools.flame.FlameTree.Node;
import io.gpuspan.tools.report.figures.Sums;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Divides the profile's times among its stacks. The times are good and the stacks are few, so that
 * is done only at the end, by the weights of all intervals.
 */
final class ProfileStacks {
  /** Past so many rows, work loses its requesters, and past twice as many its line. */
  private static final int MAX_ROWS = 25_000;

  private static final int MAX_WEIGHTS = 300_000;

  private record Origin(@Nullable CallSite site, @Nullable String call, Frame work) {}

  private record Key(Origin origin, List<Requester> requesters) {}

  private static final class Row {
    final Map<Node, Double> weights = new LinkedHashMap<>(2);
    long ns;
  }

  private final FlameTree tree = new FlameTree();
  private final Map<Key, Row> rows = new LinkedHashMap<>();
  private int weightCount;

  void add(Interval interval) {
    for (Work work : interval.work()) {
      Row row = rowOf(work);
      row.ns = Sums.plus(row.ns, work.time().ns());
      work.stacks().forEach(stack -> weigh(row, stack));
    }
  }

  private Row rowOf(Work work) {
    Frame leaf = Frame.ofWork(work.operation(), work.subject());
    Key key = new Key(new Origin(work.site(), work.call(), leaf), work.requesters());
    if (rows.size() >= MAX_ROWS && !rows.containsKey(key)) {
      key = new Key(key.origin, List.of(FlameTree.OTHERS));
    }
    if (rows.size() >= 2 * MAX_ROWS && !rows.containsKey(key)) {
      key = new Key(new Origin(null, null, leaf), key.requesters);
    }
    return rows.computeIfAbsent(key, unseen -> new Row());
  }

  private void weigh(Row row, Work.Stack stack) {
    List<Frame> frames = new ArrayList<>();
    for (int i = stack.frames().size() - 1; i >= 0; i--) {
      frames.add(Frame.at(stack.frames().get(i)));
    }
    Node node = tree.stack(frames);
    if (weightCount >= MAX_WEIGHTS && node != null && !row.weights.containsKey(node)) {
      node = tree.stack(List.of(FlameTree.OTHER_STACKS));
    }
    if (node != null) {
      weightCount += row.weights.containsKey(node) ? 0 : 1;
      row.weights.merge(node, (double) stack.weight(), Double::sum);
    }
  }

  /** No interval may follow. */
  FlameTree finish() {
    Map<Origin, Map<Node, Double>> forAnyone = new HashMap<>();
    rows.forEach(
        (key, row) -> {
          var weights = forAnyone.computeIfAbsent(key.origin, unseen -> new LinkedHashMap<>(2));
          row.weights.forEach((node, weight) -> weights.merge(node, weight, Double::sum));
        });
    rows.forEach(
        (key, row) -> {
          var weights =
              row.weights.isEmpty() ? forAnyone.getOrDefault(key.origin, Map.of()) : row.weights;
          CallSite site = key.origin.site;
          if (weights.isEmpty()) {
            share(tree.stack(site == null ? List.of() : List.of(Frame.at(site))), key, row.ns);
          } else {
            divide(key, row.ns, weights);
          }
        });
    rows.clear();
    return tree;
  }

  /** It is the running sum that is rounded, so that the parts add up to the nanosecond. */
  private void divide(Key key, long ns, Map<Node, Double> weights) {
    double all = weights.values().stream().mapToDouble(Double::doubleValue).sum();
    double passed = 0;
    long given = 0;
    int left = weights.size();
    for (Map.Entry<Node, Double> stack : weights.entrySet()) {
      passed += stack.getValue();
      long due = --left == 0 ? ns : Math.min(ns, Math.round((double) ns * (passed / all)));
      share(stack.getKey(), key, due - given);
      given = due;
    }
  }

  private void share(@Nullable Node stack, Key key, long ns) {
    int count = key.requesters.size();
    for (int i = 0; i < count; i++) {
      tree.add(
          stack, key.origin.work, key.requesters.get(i), ns / count + (i < ns % count ? 1 : 0));
    }
  }
}
