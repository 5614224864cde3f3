package io.gpuspan.tools.compare;

import io.gpuspan.tools.report.figures.BoundedGroups;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The ways in which one run's calls failed. One failure is proof, whichever source has it. */
final class Failures {
  /** The metrics know only the error. */
  static final String ANY_CALL = "a call";

  /**
   * {@code isOfWork} tells a launch, copy, allocation or build from a query that may fail by
   * design.
   */
  record Failure(String call, String error, boolean isOfWork) {
    @Override
    public String toString() {
      return call + " with " + error;
    }
  }

  private final Map<List<String>, Failure> all = new LinkedHashMap<>();

  void add(String call, String error, boolean isOfWork) {
    if (all.size() < BoundedGroups.LIMIT) {
      all.putIfAbsent(List.of(call, error), new Failure(call, error, isOfWork));
    }
  }

  List<Failure> newSince(Failures before) {
    return all.values().stream()
        .filter(failure -> !before.has(failure) && !isNamed(failure))
        .toList();
  }

  private boolean has(Failure failure) {
    return all.containsKey(List.of(failure.call, failure.error))
        || all.containsKey(List.of(ANY_CALL, failure.error))
        || isNamed(failure);
  }

  /** Whether it is the metrics' word of an error that is here with its call too. */
  private boolean isNamed(Failure failure) {
    return failure.call.equals(ANY_CALL)
        && all.values().stream()
            .anyMatch(other -> other.error.equals(failure.error) && !other.call.equals(ANY_CALL));
  }
}
