package io.gpuspan.check;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.gpuspan.check.Finding.Verdict;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Judges the spans of the workload's {@code check} task, traced with {@code sample=all}. */
final class TraceCheck {
  static final double TIME_TOLERANCE = 0.05;

  private final List<Span> spans;
  private final List<Span> kernels;
  private final Map<String, Span> byId = new HashMap<>();

  TraceCheck(List<Span> spans) {
    this.spans = spans;
    kernels = launches("device").toList();
    spans.forEach(span -> byId.put(span.id(), span));
  }

  Finding counts() {
    long java = spans.stream().filter(span -> span.is("java", "launch")).count();
    long api = launches("api").count();
    return Finding.of(
        Stream.of(java, api, (long) kernels.size()).allMatch(n -> n == Workload.CHECKED_LAUNCHES),
        "counts",
        "%d launches gave %d java, %d api and %d device spans",
        Workload.CHECKED_LAUNCHES,
        java,
        api,
        kernels.size());
  }

  Finding copies() {
    long up = apiCopies("host_to_device");
    long down = apiCopies("device_to_host");
    // A runtime may do so small a copy with the host's processor, or with a kernel of its own.
    long onDevice = spans.stream().filter(span -> span.is("device", "copy")).count();
    return Finding.of(
        up == 1 && down == 1,
        "copies",
        "%d of 1 upload and %d of 1 download have their size; %d device spans",
        up,
        down,
        onDevice);
  }

  Finding nesting() {
    long nested = kernels.stream().filter(this::isNested).count();
    long orphans =
        spans.stream()
            .filter(span -> !span.parentId().isEmpty() && !byId.containsKey(span.parentId()))
            .count();
    return Finding.of(
        nested > 0 && nested == kernels.size() && orphans == 0,
        "nesting",
        "%d of %d kernels follow their call, beneath a Java line; %d spans lack their parent",
        nested,
        kernels.size(),
        orphans);
  }

  /** Compares the timed kernels' spans with the nanoseconds that the API's events gave. */
  Finding times(long[] events) {
    if (kernels.size() != Workload.CHECKED_LAUNCHES) {
      return Finding.of(false, "times", "cannot be compared, since the counts are wrong");
    }
    double[] errors =
        IntStream.range(0, events.length)
            .mapToDouble(i -> error(kernels.get(2 * i + 1).nanos(), events[i]))
            .sorted()
            .toArray();
    double median = errors[errors.length / 2];
    return Finding.of(
        median <= TIME_TOLERANCE,
        "times",
        "kernels of %.2f ms differ from the API's events by %.2f%% (worst %.2f%%, limit %.0f%%)",
        Arrays.stream(events).sorted().toArray()[events.length / 2] / 1e6,
        100 * median,
        100 * errors[errors.length - 1],
        100 * TIME_TOLERANCE);
  }

  /** Compares this run under CUPTI with one of the same work under the default back end. */
  Finding against(TraceCheck byDefault) {
    double error = error(byDefault.medianKernel(), medianKernel());
    return Finding.of(
        kernels.size() == byDefault.kernels.size() && error <= TIME_TOLERANCE,
        "default",
        "without CUPTI there are %d of %d kernels, and their times differ by %.2f%%",
        byDefault.kernels.size(),
        kernels.size(),
        100 * error);
  }

  /** Looks for ioctls, which are {@code expected} if a kernel driver serves the device. */
  Finding driver(boolean expected) {
    Map<String, Long> ioctls =
        spans.stream()
            .filter(span -> span.get("gpu.layer").equals("driver"))
            .filter(span -> span.name().matches("(AMDKFD_IOC|DRM_IOCTL|NV_ESC|UVM)_.*"))
            .collect(groupingBy(span -> span.get("gpu.api"), TreeMap::new, counting()));
    if (ioctls.isEmpty()) {
      return expected
          ? Finding.of(false, "driver", "no ioctl was traced")
          : Finding.of(Verdict.SKIP, "driver", "no GPU kernel driver serves this device");
    }
    return Finding.of(true, "driver", "ioctls by driver: %s", ioctls);
  }

  private Stream<Span> launches(String layer) {
    return spans.stream()
        .filter(span -> span.is(layer, "launch") && span.get("gpu.kernel.name").equals(Churn.NAME));
  }

  private long apiCopies(String direction) {
    return spans.stream()
        .filter(span -> span.is("api", "copy") && !span.get("gpu.api").equals("hsa"))
        .filter(span -> span.get("gpu.copy.direction").equals(direction))
        .filter(span -> span.get("gpu.copy.bytes").equals(Integer.toString(Churn.BYTES)))
        .count();
  }

  private boolean isNested(Span kernel) {
    Span call = byId.get(kernel.parentId());
    Span java = call == null ? null : byId.get(call.parentId());
    return call != null
        && java != null
        && call.is("api", "launch")
        && java.is("java", "launch")
        && java.get("code.function.name").startsWith(Workload.class.getPackageName())
        && java.start() <= call.start()
        && call.end() <= java.end()
        && call.start() <= kernel.start();
  }

  private long medianKernel() {
    long[] nanos = kernels.stream().mapToLong(Span::nanos).sorted().toArray();
    return nanos.length == 0 ? 0 : nanos[nanos.length / 2];
  }

  static double error(long measured, long expected) {
    return Math.abs((double) measured / (double) expected - 1);
  }
}
