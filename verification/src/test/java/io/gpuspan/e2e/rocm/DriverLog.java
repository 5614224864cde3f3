package io.gpuspan.e2e.rocm;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Spans;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The stand-in's own account of what it was asked to do, in order. */
record DriverLog(List<String> lines) {
  static final String FILE = "driver.log";

  record Ioctl(long thread, String name) {
    /** Outside any call, these are only counted. */
    boolean mayIdle() {
      return name.matches("AMDKFD_IOC_(WAIT_EVENTS|SET_EVENT|GET_CLOCK_COUNTERS)");
    }
  }

  static DriverLog of(Result result) {
    return new DriverLog(Folders.read(result.folder().resolve(FILE)).lines().toList());
  }

  /** The process's first thread runs only ROCm's exit handlers, after the JVM has ended. */
  List<Ioctl> ioctlsOfTheJvm(Spans spans) {
    long first = (Long) spans.layer("api").get(0).resource().get("process.pid");
    return words("ioctl")
        .map(words -> new Ioctl(Long.parseLong(words[1]), words[2]))
        .takeWhile(ioctl -> ioctl.thread() != first)
        .toList();
  }

  /**
   * Returns the width of each dispatch's grid. ROCr's private queue, which no tool can intercept,
   * is left out. Before ROCm 7 it is the first to be used, to copy code objects to the device.
   */
  List<Long> dispatches(Rocm rocm) {
    String privateQueue = rocm == Rocm.V7_2_4 ? "" : words("dispatch").findFirst().orElseThrow()[1];
    return words("dispatch")
        .filter(words -> !words[1].equals(privateQueue))
        .map(words -> Long.valueOf(words[2]))
        .toList();
  }

  /** Fails unless each thread's ioctls, apart from those that may idle, are its spans. */
  void assertAllAreIn(Spans spans) {
    List<Ioctl> made = ioctlsOfTheJvm(spans);
    assertThat(made).hasSizeGreaterThan(100);
    assertThat(count(tracedIn(spans))).isEqualTo(count(made));
  }

  static List<Ioctl> tracedIn(Spans spans) {
    return spans.where(span -> span.name().startsWith("AMDKFD_IOC_")).stream()
        .map(span -> new Ioctl(span.number("thread.os_id"), span.name()))
        .toList();
  }

  private static Map<Ioctl, Long> count(List<Ioctl> ioctls) {
    return ioctls.stream()
        .filter(ioctl -> !ioctl.mayIdle())
        .collect(groupingBy(identity(), counting()));
  }

  private Stream<String[]> words(String kind) {
    return lines.stream().filter(line -> line.startsWith(kind)).map(line -> line.split(" ", -1));
  }
}
