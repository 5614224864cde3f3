package io.gpuspan.tools.compare;

import static java.util.Objects.requireNonNull;

import io.gpuspan.tools.report.figures.Durations;
import io.gpuspan.tools.report.requests.Part;
import io.gpuspan.tools.report.requests.Request;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One kind of request in one run: its durations, and each part of them. */
final class RequestTimes {
  final Measure measure = new Measure();
  final Durations durations = new Durations();
  private final Map<Part, Measure> parts = new EnumMap<>(Part.class);
  private double launches;
  private double withWork;

  void add(Request request) {
    measure.add(request.durationNs());
    launches += (double) request.launches();
    withWork += request.coverage() == Request.Coverage.NONE ? 0 : 1;
    durations.add(request.durationNs());
    if (request.isSplit()) {
      for (Part part : Part.values()) {
        parts.computeIfAbsent(part, p -> new Measure()).add(request.parts().getOrDefault(part, 0L));
      }
    }
  }

  /** Returns their launches, if asked with a guess for those requests that show no work. */
  double launches(boolean guess) {
    return guess && withWork > 0 ? launches * (double) measure.count() / withWork : launches;
  }

  /** Returns the part that grew most, or with a sign of -1 shrank most; null if none was split. */
  @Nullable Part mostChangedSince(RequestTimes before, int sign) {
    return parts.keySet().stream()
        .filter(before.parts::containsKey)
        .max(Comparator.comparingDouble(part -> sign * (typicalNs(part) - before.typicalNs(part))))
        .orElse(null);
  }

  private double typicalNs(Part part) {
    return requireNonNull(parts.get(part)).typicalNs();
  }
}
