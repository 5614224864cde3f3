package io.gpuspan.tools.report.findings;

import io.gpuspan.tools.report.figures.SourceLine;
import io.gpuspan.tools.report.spans.ReportSpan;
import org.jspecify.annotations.Nullable;

/**
 * One problem that the trace shows.
 *
 * @param id the kind of problem, which scripts may depend on
 * @param evidence what was measured
 * @param advice what to change
 * @param process where it was seen
 * @param spanId a span that shows it
 */
public record Finding(
    String id,
    String title,
    String evidence,
    @Nullable SourceLine site,
    String advice,
    String process,
    long spanId) {

  /** What all findings of one kind share. */
  record Kind(String id, String title) {
    Finding at(ReportSpan example, String evidence, String advice) {
      return new Finding(
          id, title, evidence, example.origin.site(), advice, example.run.name, example.id);
    }
  }
}
