package io.gpuspan.tools.report;

import io.gpuspan.model.Layer;
import io.gpuspan.tools.report.spans.Analysis;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Shows each span to those analyses that asked for its layer. */
final class AnalysesByLayer {
  private final Map<Layer, List<Analysis>> byLayer = new EnumMap<>(Layer.class);

  /** Takes those of the analyses that need {@link Sees#feeds}, or else those that do not. */
  AnalysesByLayer(List<Analysis> analyses, boolean feeds) {
    for (Analysis analysis : analyses) {
      Sees sees = analysis.getClass().getAnnotation(Sees.class);
      for (Layer layer : sees != null && sees.feeds() == feeds ? sees.value() : new Layer[0]) {
        byLayer.computeIfAbsent(layer, unseen -> new ArrayList<>()).add(analysis);
      }
    }
  }

  void show(ReportSpan span) {
    for (Analysis analysis : byLayer.getOrDefault(span.layer, List.of())) {
      analysis.accept(span);
    }
  }
}
