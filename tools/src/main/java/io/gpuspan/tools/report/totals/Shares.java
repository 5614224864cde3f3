package io.gpuspan.tools.report.totals;

import io.gpuspan.model.Operation;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.model.profile.Requester;
import io.gpuspan.model.profile.Work;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.spans.ProcessKey;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** The profile's work, by something that is known of whom it was for. */
public final class Shares<K> {
  /** The name of the row for work that has no request, or no value of a key. */
  public static final String NONE = "(none)";

  public static final class Share {
    public final Total launches = new Total();
    public final Total copies = new Total();
    public final Total all = new Total();

    public void add(Share other) {
      launches.add(other.launches, 1);
      copies.add(other.copies, 1);
      all.add(other.all, 1);
    }
  }

  private final Map<K, Share> shares = new LinkedHashMap<>();
  private final BiFunction<ProcessKey, Requester, K> keyOf;
  private final K others;

  /** {@code others} is the key of what comes when there are too many. */
  public Shares(BiFunction<ProcessKey, Requester, K> keyOf, K others) {
    this.keyOf = keyOf;
    this.others = others;
  }

  public void add(ProcessKey process, Interval interval) {
    for (Work work : interval.work()) {
      double part = 1.0 / work.requesters().size();
      for (Requester requester : work.requesters()) {
        K key = keyOf.apply(process, requester);
        boolean hasRoom = shares.size() < BoundedGroups.LIMIT || shares.containsKey(key);
        Share share = shares.computeIfAbsent(hasRoom ? key : others, unseen -> new Share());
        share.all.add(work, part);
        if (work.operation() != Operation.OTHER) {
          (work.operation() == Operation.LAUNCH ? share.launches : share.copies).add(work, part);
        }
      }
    }
  }

  /** Adds up the shares that get the same new key. */
  public void rekey(UnaryOperator<K> newKey) {
    Map<K, Share> before = new LinkedHashMap<>(shares);
    shares.clear();
    before.forEach(
        (key, share) ->
            shares.computeIfAbsent(newKey.apply(key), unseen -> new Share()).add(share));
  }

  public Map<K, Share> all() {
    return shares;
  }

  public long ns() {
    return Math.round(shares.values().stream().mapToDouble(share -> (double) share.all.ns()).sum());
  }
}
