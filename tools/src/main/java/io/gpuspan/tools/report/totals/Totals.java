package io.gpuspan.tools.report.totals;

import io.gpuspan.model.CallSite;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.model.Units;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.model.profile.Work;
import io.gpuspan.tools.report.figures.SourceLine;
import io.gpuspan.tools.report.spans.ProcessKey;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** All the work and calls that one source tells of, added up over time. */
public final class Totals {
  private static final int MAX_ROWS = 200_000;

  /** Its members are as in {@link Interval.Calls}. */
  public record CallKey(
      Layer layer,
      String name,
      @Nullable SourceLine site,
      boolean isFromJava,
      @Nullable String error) {}

  /** What it is by, for the reader: "profile" or "metrics". */
  public final String source;

  final Set<ProcessKey> processes = new LinkedHashSet<>();
  private final Map<WorkKey, Total> work = new LinkedHashMap<>();
  private final Map<CallKey, Total> calls = new LinkedHashMap<>();
  private final Map<List<Object>, Total> spreads = new HashMap<>();

  /** For work whose own line is unknown or a helper's: its callers, by their weights. */
  private final Map<WorkKey, Map<SourceLine, Double>> callers = new HashMap<>();

  private final Predicate<String> isHelper;
  private int callerCount;

  Totals(String source, Predicate<String> isHelper) {
    this.source = source;
    this.isHelper = isHelper;
  }

  void add(ProcessKey process, Interval interval) throws IOException {
    processes.add(process);
    interval.work().forEach(some -> add(process, some));
    interval.calls().forEach(this::add);
    for (Interval.Spread spread : interval.spreads()) {
      List<Object> key = List.of(process, spread.operation(), WorkKey.subject(spread.subject()));
      spreads.computeIfAbsent(key, unseen -> new Total()).addSpread(spread.counts());
    }
    if (work.size() + calls.size() + spreads.size() + callerCount > MAX_ROWS) {
      throw new IOException(
          "the profiles have more than " + Units.count(MAX_ROWS) + " rows; give fewer files");
    }
  }

  void add(Interval.Calls some) {
    CallKey key =
        new CallKey(
            some.layer(), some.name(), SourceLine.of(some.site()), some.isFromJava(), some.error());
    calls.computeIfAbsent(key, unseen -> new Total()).add(some);
  }

  void add(ProcessKey process, Work some) {
    WorkKey key = WorkKey.of(process, some);
    work.computeIfAbsent(key, unseen -> new Total()).add(some, 1);
    CallSite site = some.site();
    if (site != null && !isHelper.test(site.function())) {
      return;
    }
    for (Work.Stack stack : some.stacks()) {
      for (CallSite frame : stack.frames()) {
        if (!isHelper.test(frame.function())) {
          Map<SourceLine, Double> lines = callers.computeIfAbsent(key, unseen -> new HashMap<>());
          callerCount -= lines.size();
          lines.merge(SourceLine.at(frame), (double) stack.weight(), Double::sum);
          callerCount += lines.size();
          break;
        }
      }
    }
  }

  /** Adds up the work by some key. What has the key null is left out. */
  public <K> Map<K, Total> work(Function<WorkKey, @Nullable K> key) {
    return group(work, key);
  }

  public Total all(Predicate<WorkKey> isWanted) {
    return work(key -> isWanted.test(key) ? true : null).getOrDefault(true, new Total());
  }

  /** The same as {@link #work}, with a helper's work shared among its callers by their time. */
  public <K> Map<K, Total> workByLine(Function<WorkKey, @Nullable K> key) {
    Map<WorkKey, Total> moved = new LinkedHashMap<>();
    work.forEach(
        (own, total) -> {
          Map<SourceLine, Double> lines = callers.getOrDefault(own, Map.of());
          double all = lines.values().stream().mapToDouble(Double::doubleValue).sum();
          lines.forEach((line, ns) -> at(moved, own.at(line, own.call())).add(total, ns / all));
          if (lines.isEmpty()) {
            at(moved, own).add(total, 1);
          }
        });
    return group(moved, key);
  }

  /** Returns each kernel's or direction's total with its percentiles, of all processes or one. */
  public Map<String, Total> bySubject(Operation operation, @Nullable ProcessKey process) {
    Predicate<Object> isWanted = its -> process == null || process.equals(its);
    Map<String, Total> totals =
        work(
            key ->
                key.operation() == operation && isWanted.test(key.process())
                    ? key.subject()
                    : null);
    spreads.forEach(
        (key, spread) -> {
          Total total = totals.get((String) key.get(2));
          if (total != null && key.get(1) == operation && isWanted.test(key.get(0))) {
            total.add(spread, 1);
          }
        });
    return totals;
  }

  public <K> Map<K, Total> calls(Function<CallKey, @Nullable K> key) {
    return group(calls, key);
  }

  private static <F, K> Map<K, Total> group(Map<F, Total> all, Function<F, @Nullable K> keyOf) {
    Map<K, Total> groups = new LinkedHashMap<>();
    all.forEach(
        (fine, total) -> {
          K key = keyOf.apply(fine);
          if (key != null) {
            at(groups, key).add(total, 1);
          }
        });
    return groups;
  }

  private static <K> Total at(Map<K, Total> totals, K key) {
    return totals.computeIfAbsent(key, unseen -> new Total());
  }
}
