package io.gpuspan.tools.report.requests;

import static java.util.Objects.requireNonNull;

import io.gpuspan.tools.read.run.ApplicationSpan.Source;
import io.gpuspan.tools.report.figures.Durations;
import io.gpuspan.tools.report.figures.Sums;
import io.gpuspan.tools.sort.ExternalSorter;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** For each kind of request: its figures, the requests at its percentiles, and its slowest. */
public final class RequestKinds implements Closeable {
  public static final List<Integer> PERCENTILES = List.of(50, 99);
  private static final int SLOWEST = 5;

  /** A request with spans stands in for one without, if it lasted this nearly as long. */
  private static final double NEAR = 0.1;

  /** Finds the request at one rank and, for want of its split, the nearest that has one. */
  private static final class Pick {
    @Nullable Request atRank;
    @Nullable Request splitBelow;
    @Nullable Request splitAbove;

    void offer(Request request, long rank, long wanted) {
      atRank = rank == wanted ? request : atRank;
      if (request.isSplit() && rank <= wanted) {
        splitBelow = request;
      } else if (request.isSplit() && splitAbove == null) {
        splitAbove = request;
      }
    }

    Request best() {
      Request exact = requireNonNull(atRank);
      ToLongFunction<Request> distance = other -> Math.abs(other.durationNs() - exact.durationNs());
      return Stream.of(splitBelow, splitAbove)
          .filter(
              other ->
                  other != null
                      && distance.applyAsLong(other) <= NEAR * (double) exact.durationNs())
          .min(Comparator.comparingLong(distance))
          .orElse(exact);
    }
  }

  /** The requests of one kind. */
  public static final class Group {
    public final Request.Kind kind;

    /** Like the other figures, of its {@linkplain Request#isTypical typical} requests. */
    public long count;

    public boolean isFromAgent;
    public long summarised;
    public long totalNs;
    public long deviceNs;
    public long launches;
    public long copyBytes;

    /** The slowest is the first. */
    public final Deque<Request> slowest = new ArrayDeque<>();

    private final Map<Integer, Pick> picks = new HashMap<>();
    private long ranked;

    private Group(Request.Kind kind) {
      this.kind = kind;
      PERCENTILES.forEach(percent -> picks.put(percent, new Pick()));
    }

    public long durationAt(int percent) {
      return requireNonNull(requireNonNull(picks.get(percent)).atRank).durationNs();
    }

    public Request exampleAt(int percent) {
      return requireNonNull(picks.get(percent)).best();
    }

    private void rank(Request request) {
      if (request.isTypical()) {
        ranked++;
        picks.forEach(
            (percent, pick) -> pick.offer(request, ranked, Durations.rank(percent, count)));
      }
      slowest.addFirst(request);
      if (slowest.size() > SLOWEST) {
        slowest.removeLast();
      }
    }
  }

  private final Map<Request.Kind, Group> groups = new LinkedHashMap<>();
  private final ExternalSorter<Request> byDuration =
      new ExternalSorter<>(new RequestCodec(Request::durationNs));

  public void add(Request request) throws IOException {
    Group group = groups.computeIfAbsent(request.kind(), Group::new);
    byDuration.add(request);
    group.isFromAgent |= request.source() != Source.APPLICATION;
    if (!request.isTypical()) {
      return;
    }
    group.count++;
    group.summarised += request.coverage() == Request.Coverage.SUMMARISED ? 1 : 0;
    group.totalNs = Sums.plus(group.totalNs, request.durationNs());
    for (Part part : List.of(Part.KERNELS, Part.COPIES)) {
      group.deviceNs = Sums.plus(group.deviceNs, request.parts().getOrDefault(part, 0L));
    }
    group.launches = Sums.plus(group.launches, request.launches());
    group.copyBytes = Sums.plus(group.copyBytes, request.copyBytes());
  }

  /** Returns the kinds, the one with most time first. No request may follow. */
  public List<Group> finish() throws IOException {
    byDuration.drainTo(request -> requireNonNull(groups.get(request.kind())).rank(request));
    return groups.values().stream()
        .sorted(Comparator.comparingLong(group -> -group.totalNs))
        .toList();
  }

  @Override
  public void close() throws IOException {
    byDuration.close();
  }
}
