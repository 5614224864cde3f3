package io.gpuspan.check;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Judges the spans of {@link CudaStreams}, traced with {@code sample=all}. */
final class StreamCheck {
  private static final int TIMED = CudaStreams.STREAMS * CudaStreams.TIMED_LAUNCHES;

  private final List<Span> launches;
  private final List<Span> graphs;
  private final Map<String, List<Span>> workByCall;
  private final long[] events;

  StreamCheck(List<Span> spans, long[] events) {
    this.events = events;
    launches = spans.stream().filter(span -> span.name().equals("cuLaunchKernel")).toList();
    graphs = spans.stream().filter(span -> span.name().equals("cuGraphLaunch")).toList();
    workByCall =
        spans.stream()
            .filter(span -> span.is("device", "launch"))
            .collect(groupingBy(Span::parentId, toList()));
  }

  Finding streams() {
    List<Span> kernels = workOf(launches.subList(0, Math.min(launches.size(), 2 * TIMED)));
    long queues = kernels.stream().map(span -> span.get("gpu.queue.id")).distinct().count();
    if (kernels.size() != 2 * TIMED || queues != CudaStreams.STREAMS) {
      return Finding.of(
          false,
          "streams",
          "there are %d kernels in %d queues, and not %d in %d",
          kernels.size(),
          queues,
          2 * TIMED,
          CudaStreams.STREAMS);
    }
    double[] errors =
        IntStream.range(0, TIMED)
            .mapToDouble(i -> TraceCheck.error(kernels.get(2 * i + 1).nanos(), events[i]))
            .toArray();
    Arrays.sort(errors);
    return Finding.of(
        errors[TIMED / 2] <= TraceCheck.TIME_TOLERANCE,
        "streams",
        "kernels in %d streams differ from the API's events by %.2f%% (worst %.2f%%)",
        queues,
        100 * errors[TIMED / 2],
        100 * errors[TIMED - 1]);
  }

  /** A graph is one span, or with CUPTI one for each node. Capturing runs nothing. */
  Finding graph(boolean withCupti) {
    List<Span> work = workOf(graphs);
    int captured = workOf(launches.stream().skip(2L * TIMED).toList()).size();
    int expected = 2 * CudaStreams.TIMED_LAUNCHES * (withCupti ? CudaStreams.GRAPH_NODES : 1);
    if (work.size() != expected || captured > 0) {
      return Finding.of(
          false,
          "graph",
          "it has %d of %d device spans, and its capture has %d",
          work.size(),
          expected,
          captured);
    }
    double[] errors =
        IntStream.range(0, CudaStreams.TIMED_LAUNCHES)
            .mapToDouble(i -> TraceCheck.error(nanosOf(graphs.get(2 * i + 1)), events[TIMED + i]))
            .sorted()
            .toArray();
    double error = errors[errors.length / 2];
    return Finding.of(
        error <= TraceCheck.TIME_TOLERANCE,
        "graph",
        "a captured graph of %d kernels differs from the API's events by %.2f%%",
        CudaStreams.GRAPH_NODES,
        100 * error);
  }

  private long nanosOf(Span graph) {
    List<Span> work = workOf(List.of(graph));
    return work.stream().mapToLong(Span::end).max().orElse(0)
        - work.stream().mapToLong(Span::start).min().orElse(0);
  }

  private List<Span> workOf(List<Span> calls) {
    return calls.stream()
        .flatMap(call -> workByCall.getOrDefault(call.id(), List.of()).stream())
        .toList();
  }
}
