package io.gpuspan.e2e.opencl;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The spans of {@code every_call.c}, a caller with no Java instrumentation. */
@ParameterizedClass
@EnumSource(
    value = Jdk.class,
    names = {"JDK17", "JDK25"})
class EveryCallIT {
  private static Result result;
  private static Spans spans;

  @Parameter Jdk jdk;

  @BeforeParameterizedClassInvocation
  static void run(Jdk jdk) {
    result =
        Libraries.runUntilExported(Libraries.nativeApp(jdk, "everyCall", "awaitInput"), 34)
            .assertSuccess();
    spans = result.spans().assertContract();
  }

  @Test
  void eachEnqueueHasItsDeviceSpan() {
    Spans calls = spans.where(span -> span.name().startsWith("clEnqueue") && !span.failed());
    assertThat(
            calls.stream()
                .map(call -> call.name() + ":" + commandsOf(call))
                .collect(joining("\n", "", "\n")))
        .isEqualTo(
            """
            clEnqueueFillBuffer: fill, other, 4096
            clEnqueueNDRangeKernel: increment, launch, [64, 16], [8, 2]
            clEnqueueNDRangeKernel: increment, launch, [1024]
            clEnqueueTask: nothing, launch, [1], [1]
            clEnqueueNativeKernel: native kernel, launch
            clEnqueueReadBuffer: copy device→host, copy, device_to_host, 4096
            clEnqueueWriteBuffer: copy host→device, copy, host_to_device, 100
            clEnqueueCopyBuffer: copy device→device, copy, device_to_device, 200
            clEnqueueWriteBufferRect: copy host→device, copy, host_to_device, 60
            clEnqueueCopyBufferRect: copy device→device, copy, device_to_device, 80
            clEnqueueReadBufferRect: copy device→host, copy, device_to_host, 100
            clEnqueueMigrateMemObjects: migrate, other, 12288
            clEnqueueMapBuffer: copy device→host, copy, device_to_host, 300
            clEnqueueUnmapMemObject: unmap, other
            clEnqueueMapBuffer: copy device→host, copy, device_to_host, 301
            clEnqueueUnmapMemObject: copy host→device, copy, host_to_device, 301
            clEnqueueMapBuffer: map, other, 302
            clEnqueueUnmapMemObject: copy host→device, copy, host_to_device, 302
            clEnqueueFillImage: fill, other, 64
            clEnqueueWriteImage: copy host→device, copy, host_to_device, 128
            clEnqueueCopyImage: copy device→device, copy, device_to_device, 192
            clEnqueueCopyImageToBuffer: copy device→device, copy, device_to_device, 256
            clEnqueueCopyBufferToImage: copy device→device, copy, device_to_device, 320
            clEnqueueReadImage: copy device→host, copy, device_to_host, 384
            clEnqueueMapImage: copy device→host, copy, device_to_host, 448
            clEnqueueUnmapMemObject: copy host→device, copy, host_to_device, 448
            clEnqueueSVMMemFill: fill, other, 2048
            clEnqueueSVMMemcpy: copy host→device, copy, host_to_device, 11
            clEnqueueSVMMemcpy: copy device→device, copy, device_to_device, 12
            clEnqueueSVMMemcpy: copy device→host, copy, device_to_host, 13
            clEnqueueSVMMemcpy: copy, copy, 14
            clEnqueueSVMMap: copy device→host, copy, device_to_host, 15
            clEnqueueSVMUnmap: copy host→device, copy, host_to_device, 15
            clEnqueueSVMMigrateMem: migrate, other, 528
            clEnqueueSVMFree:
            clEnqueueBarrierWithWaitList:
            clEnqueueMarkerWithWaitList:
            """);
  }

  private static String commandsOf(Span call) {
    return call.children().layer("device").stream().map(c -> " " + describe(c)).collect(joining());
  }

  private static String describe(Span command) {
    Stream<Object> attributes =
        Stream.of(
                "gpu.operation",
                "gpu.copy.direction",
                "gpu.copy.bytes",
                "gpu.memory.bytes",
                "gpu.kernel.grid_size",
                "gpu.kernel.workgroup_size")
            .map(command.attributes()::get);
    return Stream.concat(Stream.of(command.name()), attributes)
        .filter(Objects::nonNull)
        .map(Object::toString)
        .collect(joining(", "));
  }

  @Test
  void aCallAgreesWithItsCommand() {
    for (Span command : spans.layer("device")) {
      Span call = command.parent();
      for (String key :
          List.of("gpu.operation", "gpu.kernel.name", "gpu.copy.bytes", "gpu.copy.direction")) {
        assertThat(call.attributes().get(key))
            .as("%s", command)
            .isEqualTo(command.attributes().get(key));
      }
      assertThat(command.start() - command.number("gpu.queue.wait_ns"))
          .isBetween(call.start(), call.end());
      assertThat(command.text("gpu.device.name")).isNotBlank();
      assertThat(command.number("gpu.queue.id")).isEqualTo(1);
    }
    assertThat(spans.layer("java")).isEmpty();
    assertThat(result.notices()).isEmpty();
  }

  @Test
  void aBlockingReadEndsTheBatchAndABlockingWriteDoesNot() {
    Span read = spans.named("clEnqueueReadBuffer").get(0);
    Span write = spans.named("clEnqueueWriteBuffer").single();
    assertThat(read.children().single().end()).isLessThanOrEqualTo(read.end());
    assertThat(write.traceId())
        .isNotEqualTo(read.traceId())
        .isEqualTo(spans.named("clEnqueueCopyBuffer").single().traceId());
    assertThat(spans.operation("sync").names()).containsExactly("clFinish", "clWaitForEvents");
  }

  @Test
  void liveMemoryIsWhatWasNotFreed() {
    assertThat(spans.operation("alloc").where(span -> !span.failed()))
        .extracting(span -> span.name() + " " + span.number("gpu.memory.bytes"))
        .containsExactly(
            "clCreateBuffer 4096",
            "clCreateBuffer 8192",
            "clCreateImage 1024",
            "clCreateImage2D 1024",
            "clSVMAlloc 2048",
            "clSVMAlloc 512");
    assertThat(spans.named("clSVMFree").single().number("gpu.memory.bytes")).isEqualTo(2048);

    Result counted = Libraries.nativeApp(jdk, "everyCall").withMetrics().run().assertSuccess();
    assertThat(counted.metrics().named("gpu.memory.allocated").total()).isEqualTo(8192);
  }

  @Test
  void aRepeatedBuildHasTheSameHash() {
    Spans builds = spans.operation("build");
    assertThat(builds.names()).hasSize(6).endsWith("clCompileProgram", "clLinkProgram");
    List<Long> hashes = builds.stream().map(span -> span.number("gpu.program.hash")).toList();
    assertThat(hashes.get(0)).isEqualTo(hashes.get(1));
    assertThat(hashes.subList(1, 6)).doesNotContainNull().doesNotHaveDuplicates();
  }

  @Test
  void failuresAreNamedAndProbesAndChatterAreLeftOut() {
    Spans failed = spans.layer("api").where(Span::failed);
    assertThat(failed)
        .extracting(span -> span.name() + " " + span.text("error.type"))
        .containsExactly(
            "clBuildProgram CL_BUILD_PROGRAM_FAILURE",
            "clSetKernelArg CL_INVALID_ARG_INDEX",
            "clCreateBuffer CL_INVALID_BUFFER_SIZE",
            "clCreateKernel CL_INVALID_KERNEL_NAME",
            "clEnqueueReadBuffer CL_INVALID_VALUE",
            "clEnqueueMapBuffer CL_INVALID_MEM_OBJECT",
            "clEnqueueNDRangeKernel CL_INVALID_WORK_DIMENSION");
    assertThat(failed.get(0).statusMessage()).contains("undeclared identifier 'no_such_thing'");
    assertThat(failed.get(3).statusMessage()).contains("misspelt");
    assertThat(failed.get(6).text("gpu.kernel.name")).isEqualTo("nothing");
    assertThat(spans.named("clSetKernelArg")).hasSize(1);
    assertThat(spans.names()).noneMatch(name -> name.startsWith("clGet"));
  }
}
