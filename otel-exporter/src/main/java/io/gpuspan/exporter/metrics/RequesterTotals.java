package io.gpuspan.exporter.metrics;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Operation;
import io.gpuspan.model.profile.Requester;
import io.gpuspan.model.profile.Work;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The launches and device time of each request and its keys, since the start. */
public final class RequesterTotals {
  private static final int MAX_SERIES = 2000;

  /** Launches can have fractions, where work is shared. */
  record Total(double launches, double ns) {}

  private final Map<Attributes, Total> totals = new LinkedHashMap<>();

  public synchronized void add(List<Work> all) {
    for (Work work : all) {
      double share = 1.0 / work.requesters().size();
      Total part =
          new Total(
              work.operation() == Operation.LAUNCH ? share * (double) work.count() : 0,
              share * (double) work.time().ns());
      for (Requester requester : work.requesters()) {
        Attributes labels = labels(requester);
        boolean hasRoom = totals.size() < MAX_SERIES || totals.containsKey(labels);
        totals.merge(
            hasRoom ? labels : GpuMetrics.OVERFLOW,
            part,
            (a, b) -> new Total(a.launches + b.launches, a.ns + b.ns));
      }
    }
  }

  synchronized Map<Attributes, Total> read() {
    return new LinkedHashMap<>(totals);
  }

  private static Attributes labels(Requester requester) {
    Attributes.Builder labels = Attributes.builder().put(Keys.REQUEST, requester.request());
    new TreeMap<>(requester.keys())
        .forEach((key, value) -> labels.put(AttributeKey.stringKey(key), value));
    return labels.build();
  }
}
