package io.gpuspan.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.check.Finding.Verdict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The faults that no runtime here can be made to show. */
class RequestCheckTest {
  private static final Span KERNEL =
      span("kernel", "call", "device", "opencl", Map.of("gpu.queue.index", "4"));

  @Test
  void everyHsaCallMustBeInTheRequest() {
    assertThat(verdict(KERNEL)).isEqualTo(Verdict.PASS);
    assertThat(verdict(KERNEL, span("stray", "", "api", "hsa", Map.of()))).isEqualTo(Verdict.FAIL);
  }

  @Test
  void theKernelHasOneSpanWithWhatBothLayersKnow() {
    assertThat(verdict(span("kernel", "call", "device", "opencl", Map.of())))
        .isEqualTo(Verdict.FAIL);
    assertThat(verdict(KERNEL, span("twin", "pin", "device", "hsa", Map.of())))
        .isEqualTo(Verdict.FAIL);
  }

  private static Verdict verdict(Span... added) {
    List<Span> spans = new ArrayList<>(List.of(added));
    spans.add(span("execute", "request", "java", "", Map.of("gpu.binding", "aparapi")));
    spans.add(span("call", "execute", "api", "opencl", Map.of()));
    spans.add(span("pin", "call", "api", "hsa", Map.of()));
    spans.add(span("ioctl", "pin", "driver", "kfd", Map.of()));
    return new RequestCheck(spans, "request").nesting().verdict();
  }

  private static Span span(
      String id, String parent, String layer, String api, Map<String, String> more) {
    Map<String, String> attributes = new HashMap<>(more);
    attributes.putAll(Map.of("gpu.layer", layer, "gpu.api", api, "gpu.operation", "launch"));
    return new Span(id, parent, id, 0, 1, attributes);
  }
}
