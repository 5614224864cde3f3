package io.gpuspan.check;

import static java.util.stream.Collectors.toMap;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Judges the spans of an {@link AparapiRequest} on AMD's OpenCL, whose queues have threads. */
final class RequestCheck {
  private final List<Span> spans;
  private final Map<String, Span> byId;
  private final String request;

  RequestCheck(List<Span> spans, String request) {
    this.spans = spans;
    this.request = request;
    byId = spans.stream().collect(toMap(Span::id, Function.identity()));
  }

  Finding nesting() {
    List<Span> below = spans.stream().filter(span -> kind(span).matches("hsa|kfd")).toList();
    long inRequest = below.stream().filter(span -> path(span).startsWith("request ")).count();
    long nested =
        below.stream()
            .filter(span -> path(span).matches("request (aparapi )+opencl (hsa )+(kfd )+"))
            .count();
    List<Span> kernels = spans.stream().filter(span -> span.is("device", "launch")).toList();
    boolean hasKernel =
        kernels.size() == 1
            && path(kernels.get(0)).equals("request aparapi opencl opencl ")
            && !kernels.get(0).get("gpu.queue.index").isEmpty();
    return Finding.of(
        inRequest == below.size() && nested > 0 && hasKernel,
        "request",
        "%d of %d HSA and KFD spans are in Aparapi's request, with %d KFD spans beneath"
            + " OpenCL's HSA calls; %s",
        inRequest,
        below.size(),
        nested,
        hasKernel
            ? "its kernel has one span, with what HSA knows"
            : "its kernel lacks its one span with what HSA knows");
  }

  private static String kind(Span span) {
    return span.get(span.get("gpu.layer").equals("java") ? "gpu.binding" : "gpu.api");
  }

  /** Names each span from the top down to this one, with a space after each. */
  private String path(Span span) {
    List<String> path = new ArrayList<>();
    for (Span at = span; at != null; at = byId.get(at.parentId())) {
      path.add(0, kind(at) + " ");
      if (at.parentId().equals(request)) {
        path.add(0, "request ");
      }
    }
    return String.join("", path);
  }
}
