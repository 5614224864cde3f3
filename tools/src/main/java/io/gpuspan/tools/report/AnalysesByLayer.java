package io.gpuspan.tools.report;

import io.gpuspan.model.Layer;
import io.gpuspan.tools.report.spans.Analysis;
import io.gpuspan.tools.report.spans.ReportSpan;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Shows each span to those analyses that asked for its layer. */
final class AnalysesByLayer {
  private final Map<Layer, List<Analysis>> byLayer = new EnumMap<>(Layer.class);

  AnalysesByLayer(List<Analysis> analyses) {
    for (Layer layer : Layer.values()) {
      byLayer.put(layer, analyses.stream().filter(a -> a.layers().contains(layer)).toList());
    }
  }

  void show(ReportSpan span) {
    for (Analysis analysis : byLayer.getOrDefault(span.layer, List.of())) {
      analysis.accept(span);
    }
  }
}
