package io.gpuspan.tools.report.tables;

import static java.util.Objects.requireNonNullElse;

import io.gpuspan.model.profile.Interval;
import io.gpuspan.model.profile.Requester;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.spans.ProcessKey;
import io.gpuspan.tools.report.tables.Table.Row;
import io.gpuspan.tools.report.totals.Shares;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One row for each request's name, or for each value of a key of the option {@code by}. */
public final class GroupTable implements TableBuilder {
  private static final String BY_REQUEST = "request";

  private final String key;
  private final Shares<String> groups = new Shares<>(this::nameOf, Requester.OTHERS);

  public GroupTable(String key) {
    this.key = key;
  }

  private String nameOf(ProcessKey process, Requester requester) {
    if (key.equals(BY_REQUEST)) {
      return requireNonNullElse(requester.request(), Shares.NONE);
    }
    boolean isUnknown = Requester.OTHERS.equals(requester.request()) && requester.keys().isEmpty();
    return requester.keys().getOrDefault(key, isUnknown ? Requester.OTHERS : Shares.NONE);
  }

  @Override
  public void accept(ProcessKey process, Interval interval) {
    groups.add(process, interval);
  }

  @Override
  public Table finish(List<String> notes) {
    Map<String, Shares.Share> all = groups.all();
    if (all.isEmpty()) {
      notes.add("There is no table by " + key + ": that takes the profile in the agent's file=.");
    } else if (!key.equals(BY_REQUEST)
        && Set.of(Shares.NONE, Requester.OTHERS).containsAll(all.keySet())) {
      notes.add(
          "No work has a value of %1$s. The agent counts by it with the option by=%1$s."
              .formatted(key));
    }
    long allNs = groups.ns();
    return Table.of(
        "groups",
        "GPU work by " + key,
        List.of(
            Column.GROUP,
            Column.LAUNCHES,
            Column.COPIES,
            Column.BYTES,
            Column.DEVICE_TIME,
            Column.MARGIN,
            Column.DEVICE_SHARE),
        all.entrySet().stream()
            .map(
                group ->
                    fill(group.getValue(), allNs, new Row().with(Column.GROUP, group.getKey()))));
  }

  static Row fill(Shares.Share share, long allNs, Row row) {
    row.with(Column.LAUNCHES, share.launches.count())
        .with(Column.COPIES, positive(share.copies.count()))
        .with(Column.BYTES, positive(share.copies.bytes()));
    return allNs == 0
        ? row
        : row.with(Column.DEVICE_TIME, share.all.ns())
            .with(Column.MARGIN, share.all.marginNs())
            .with(Column.DEVICE_SHARE, (double) share.all.ns() / (double) allNs);
  }

  private static @Nullable Long positive(long amount) {
    return amount > 0 ? amount : null;
  }
}
