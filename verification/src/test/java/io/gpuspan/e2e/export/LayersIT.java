package io.gpuspan.e2e.export;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With a layer left out, the spans below it hang from the nearest layer that is kept. */
class LayersIT {
  @ParameterizedTest
  @CsvSource({
    "JDK17, java",
    "JDK25, java",
    "JDK17, api+device",
    "JDK25, java+api",
    "JDK17, java+device",
    "JDK25, device"
  })
  void keepsOnlyTheNamedLayers(Jdk jdk, String layers) {
    Spans spans =
        Jvm.app(jdk, Workload.class, "first:3")
            .option("layers", layers)
            .run()
            .assertSuccess()
            .spans()
            .assertContract();

    List<String> kept = List.of(layers.split("\\+"));
    assertThat(spans.where(span -> !span.layer().matches("batch|jvm")))
        .allMatch(span -> kept.contains(span.layer()));
    Spans innermost = spans.layer(kept.get(kept.size() - 1)).operation("launch");
    assertThat(innermost).hasSize(3);
    innermost.forEach(span -> assertThat(layersDownTo(span)).isEqualTo(kept));
  }

  private static List<String> layersDownTo(Span innermost) {
    List<String> layers = new ArrayList<>();
    for (Span span = innermost; !span.layer().equals("batch"); span = span.parent()) {
      layers.add(0, span.layer());
    }
    return layers;
  }
}
