package io.gpuspan.tools.report.tables;

import static java.util.stream.Collectors.groupingBy;

import io.gpuspan.tools.report.requests.Request.Kind;
import io.gpuspan.tools.report.requests.RequestKinds.Group;
import io.gpuspan.tools.report.requests.Requests.Renaming;
import io.gpuspan.tools.report.totals.Shares.Share;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gives each of the profile's shares one row in the table of requests, so none is there twice. */
final class RequestShares {
  private final List<Group> kinds;
  private final Map<String, List<Group>> byName;
  private final Map<Kind, Share> shares = new LinkedHashMap<>();
  private final Set<Kind> bySpans = new HashSet<>();
  private final Set<Kind> elsewhere = new HashSet<>();

  RequestShares(List<Group> kinds, Map<Kind, Share> ofProfile) {
    this.kinds = kinds;
    byName = kinds.stream().collect(groupingBy(group -> group.kind.name()));
    ofProfile.forEach((kind, share) -> add(rowOf(kind), share));
  }

  private void add(Kind row, Share share) {
    shares.computeIfAbsent(row, unseen -> new Share()).add(share);
  }

  /** The agent and the application may have different names for the service. */
  Kind rowOf(Kind kind) {
    List<Group> named = byName.getOrDefault(kind.name(), List.of());
    return named.size() == 1 ? named.get(0).kind : kind;
  }

  /** Moves work to the names that its requests ended with, where their spans show whose it was. */
  void follow(Set<Renaming> renamings, boolean spansAreAll, List<String> notes) {
    Map<Kind, Set<Kind>> laterNames = new LinkedHashMap<>();
    for (Renaming one : renamings) {
      laterNames
          .computeIfAbsent(rowOf(one.from()), from -> new HashSet<>(Set.of(from)))
          .add(rowOf(one.to()));
    }
    laterNames.forEach(
        (former, names) -> {
          Share share = shares.get(former);
          List<Group> heirs = kinds.stream().filter(kind -> names.contains(kind.kind)).toList();
          if (share == null || heirs.isEmpty()) {
            return;
          }
          boolean areAll = explain(heirs, names);
          if (areAll && heirs.size() == 1) {
            shares.remove(former);
            add(heirs.get(0).kind, share);
          } else if (areAll && spansAreAll) {
            shares.keySet().removeAll(names);
            bySpans.addAll(names);
          } else {
            elsewhere.addAll(names);
            notes.add(
                ("Some requests were renamed after their GPU work, which counts under %s. Their"
                        + " durations are under the names that they ended with.")
                    .formatted(former.name()));
          }
        });
  }

  private boolean explain(List<Group> heirs, Set<Kind> names) {
    double counted = heirs.stream().mapToDouble(kind -> (double) kind.launches).sum();
    double ofProfile =
        names.stream()
            .mapToDouble(name -> (double) shares.getOrDefault(name, new Share()).launches.count())
            .sum();
    return counted > 0 && counted >= RequestTables.NEARLY_ALL * ofProfile;
  }

  Map<Kind, Share> all() {
    return shares;
  }

  /** Whether its spans stand in for a share that the profile has under another name. */
  boolean isBySpans(Kind kind) {
    return bySpans.contains(kind);
  }

  /** Whether work that its spans show is in another row. */
  boolean isElsewhere(Kind kind) {
    return elsewhere.contains(kind);
  }
}
