package io.gpuspan.tools.report.requests;

import io.gpuspan.tools.read.run.ApplicationSpan;
import io.gpuspan.tools.read.run.ApplicationSpan.Source;
import io.gpuspan.tools.report.spans.ReportSpan;
import java.util.Map;

/**
 * One of the application's requests, with the GPU work beneath it.
 *
 * @param parts they add up to its duration; empty if nothing is known of its GPU work
 * @param rest they add up to its rest; empty unless all its GPU calls have spans
 * @param launches like the bytes, these include its summaries'
 */
public record Request(
    Kind kind,
    String traceId,
    long spanId,
    long startNs,
    long durationNs,
    Coverage coverage,
    Map<Part, Long> parts,
    Map<Rest, Long> rest,
    long launches,
    long copyBytes,
    Source source) {

  public record Kind(String service, String name) {
    public static final int MAX_NAME = 200;

    public static Kind of(ApplicationSpan span) {
      return of(span.service(), span.name());
    }

    public static Kind of(String service, String name) {
      return new Kind(ReportSpan.clip(service, MAX_NAME), ReportSpan.clip(name, MAX_NAME));
    }
  }

  /** How much the input tells of a request's GPU work. */
  public enum Coverage {
    /** It has none, or none that sampling left a sign of. */
    NONE,
    SUMMARISED,
    TRACED
  }

  /** Whether it may count in the number and the percentiles of its kind. */
  public boolean isTypical() {
    return source != Source.PICKED;
  }

  Request as(Kind other) {
    return new Request(
        other,
        traceId,
        spanId,
        startNs,
        durationNs,
        coverage,
        parts,
        rest,
        launches,
        copyBytes,
        source);
  }

  public boolean isSplit() {
    return coverage != Coverage.SUMMARISED && !parts.isEmpty();
  }
}
