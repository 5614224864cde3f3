package io.gpuspan.e2e.rocm;

import static io.gpuspan.e2e.rocm.MemoryApp.PIECE;
import static java.util.Collections.frequency;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Spans;
import io.gpuspan.e2e.incident.Tags;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Arrays, pitched memory and virtual memory in the real HIP. hip_test.c has the mipmaps. */
class MemoryKindsIT {
  private static final Tags LINES = new Tags(MemoryApp.class);

  private record Kind(String tag, String function, long bytes) {}

  private static final List<Kind> KINDS =
      List.of(
          new Kind("array", "hipMallocArray", 100 * 50 * 4),
          new Kind("volume", "hipMalloc3DArray", 10 * 9 * 8 * 4),
          new Kind("halves", "hipArrayCreate", 30 * 20 * 4),
          new Kind("layers", "hipArray3DCreate", 64 * 5 * 2),
          new Kind("pitch", "hipMemAllocPitch", 512 * 7),
          new Kind("3d", "hipMalloc3D", 256 * 10 * 3));

  private static Jvm app(Rocm rocm, String what) {
    return rocm.app(MemoryApp.class, what).env("KFD_STANDIN_VIRTUAL", 1).withMetrics();
  }

  static List<Rocm> thatCanMap() {
    return Rocm.tested().stream().filter(rocm -> rocm != Rocm.V5_2_3).toList();
  }

  private static long allocated(Result result) {
    return result.metrics().named("gpu.memory.allocated").with("gpu.api", "hip").total();
  }

  /** Returns the bytes of those pieces that the driver still holds. */
  private static long heldByDriver(Result result, long... pieces) {
    List<String> log = DriverLog.of(result).lines();
    return LongStream.of(pieces)
        .map(n -> n * PIECE)
        .filter(n -> frequency(log, "allocate " + n) > frequency(log, "free " + n))
        .sum();
  }

  @ParameterizedTest
  @MethodSource(Rocm.TESTED)
  void eachKindCountsOnceAgainstItsLineUntilItIsFreed(Rocm rocm) {
    Result result = app(rocm, "arrays").option("recorder", "flight").run().assertSuccess();

    assertThat(result.stdout().lines()).containsExactly("pitches 512 256", "mipmaps 801");
    assertThat(result.notices()).isEmpty();
    assertThat(allocated(result)).isEqualTo(KINDS.stream().mapToLong(Kind::bytes).sum());
    Spans spans = result.spans().assertContract().layer("api").with("gpu.api", "hip");
    assertThat(spans.operation("free").stream().map(free -> free.number("gpu.memory.bytes")))
        .containsExactlyInAnyOrderElementsOf(KINDS.stream().map(Kind::bytes).toList());
    String status =
        Jvm.command(Jdk.JDK17, "status", result.folder().resolve("flight")).run().stdout();
    for (Kind kind : KINDS) {
      assertThat(spans.named(kind.function()).with("gpu.memory.bytes", kind.bytes())).hasSize(2);
      assertThat(status.lines().filter(line -> line.contains(LINES.at(kind.tag()))))
          .as(status)
          .singleElement()
          .asString()
          .contains(kind.function());
    }
  }

  @ParameterizedTest
  @MethodSource(Rocm.TESTED)
  void physicalMemoryCountsOnTheDeviceThatTheCallNames(Rocm rocm) {
    Result result =
        app(rocm, "create")
            .env("KFD_STANDIN_TOPOLOGY", Rocm.BUILT.resolve("twins"))
            .option("recorder", "flight")
            .run()
            .assertSuccess();

    boolean neverFrees = rocm == Rocm.V5_2_3 || rocm == Rocm.V6_1_0;
    long held = neverFrees ? 3 * PIECE : PIECE;
    assertThat(allocated(result)).isEqualTo(held).isEqualTo(heldByDriver(result, 1, 2));
    assertThat(
            result
                .metrics()
                .named("gpu.memory.usage")
                .with("gpu.api", "hip")
                .with("gpu.device.index", 1L)
                .total())
        .isEqualTo(PIECE);
    assertThat(
            result.spans().layer("api").named("hipMemRelease").single().number("gpu.memory.bytes"))
        .isEqualTo(neverFrees ? null : 2 * PIECE);
    assertThat(Jvm.command(Jdk.JDK17, "status", result.folder().resolve("flight")).run().stdout())
        .contains(LINES.at("create"));
  }

  @ParameterizedTest
  @MethodSource("thatCanMap")
  void mappedMemoryCountsForAsLongAsTheDriverHoldsIt(Rocm rocm) {
    Result result = app(rocm, "map").run().assertSuccess();

    assertThat(result.notices()).isEmpty();
    assertThat(result.spans().assertContract().layer("api").named("hipMemMap")).hasSize(4);
    assertThat(allocated(result)).isEqualTo(heldByDriver(result, 1, 2, 4, 8));
    // Whether hipMemRetainAllocationHandle keeps the last piece depends on the release.
    assertThat(allocated(result) % (8 * PIECE)).isEqualTo(rocm == Rocm.V6_1_0 ? 7 * PIECE : PIECE);
  }

  @Test
  void mappedMemoryCountsBesideAnotherProfiler() {
    Result result =
        app(Rocm.newest(), "map")
            .env("HSA_TOOLS_LIB", Rocm.BUILT.resolve("libprofiler.so"))
            .run()
            .assertSuccess();

    assertThat(result.notices()).singleElement().asString().contains("another profiler");
    assertThat(allocated(result)).isPositive().isEqualTo(heldByDriver(result, 1, 2, 4, 8));
  }
}
