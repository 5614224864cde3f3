package io.gpuspan.tools.report;

import io.gpuspan.model.Layer;
import io.gpuspan.tools.report.findings.Finding;
import io.gpuspan.tools.report.tables.Table;
import java.util.List;
import java.util.Map;

/**
 * Everything that is said about an input, ready to be written as text, JSON or a page.
 *
 * @param sampled whether the agent left out some of the work
 * @param lead where the time went and what to change, in a few sentences
 * @param notes what the reader must know to trust the figures
 */
public record Report(
    List<String> processes,
    Map<Layer, Long> spans,
    boolean sampled,
    List<String> lead,
    List<String> notes,
    List<Table> tables,
    List<Finding> findings) {

  long spanCount() {
    return spans.values().stream().mapToLong(Long::longValue).sum();
  }
}
