package io.gpuspan.tools.report;

import static io.gpuspan.tools.report.Trace.MIB;
import static io.gpuspan.tools.report.Trace.MS;
import static io.gpuspan.tools.report.Trace.US;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.tools.report.findings.Finding;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A finding is right and worth acting on, or it is not shown. */
class WorthTest {
  private static List<Finding> findings(Trace trace) {
    return Trace.report(trace.sample("auto")).findings();
  }

  private static Trace allocating(String function, long ns, long kernelNs) {
    return new Trace()
        .repeat(
            50,
            trace -> {
              trace.call(1, Operation.ALLOC, function, ns);
              trace.launch(2, "k", kernelNs);
              trace.call(3, Operation.FREE, "cudaFree", US);
            });
  }

  @Test
  void aSavingMustBeNoticeableAndAShareOfTheWork() {
    assertThat(findings(allocating("cudaMalloc", US, 200 * US))).isEmpty();
    assertThat(findings(allocating("cudaMalloc", 50 * US, 20 * MS))).isEmpty();
    assertThat(findings(allocating("cudaMalloc", 50 * US, MS)))
        .map(Finding::id)
        .containsExactly("repeated_allocation");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cudaMallocAsync", "cuMemAllocFromPoolAsync_ptsz", "hipMallocAsync"})
  void aPoolsUserIsNotToldToKeepAPool(String function) {
    assertThat(findings(allocating(function, 50 * US, MS))).isEmpty();
  }

  @Test
  void norIsPyTorchs() {
    Trace growing =
        new Trace()
            .repeat(
                50,
                trace -> {
                  trace.call(1, Operation.ALLOC, "cudaMalloc", MS);
                  trace.launch(2, "k", MS);
                });
    assertThat(findings(growing)).isEmpty();
    Trace thrashing = allocating("cudaMalloc", MS, MS);
    thrashing.spans.forEach(span -> span.with(Keys.RANGE_NAME, "aten::empty"));
    assertThat(findings(thrashing).get(0).advice()).contains("The library keeps a pool");
  }

  @Test
  void tinyLaunchesStakeOnlyTheTimeBetweenThem() {
    assertThat(findings(new Trace().repeat(1000, trace -> trace.launch(1, "k", US))))
        .map(found -> found.stake().ns())
        .containsExactly(999 * 5 * US);
  }

  @Test
  void downloadsInTracesOfTheirOwnAreNotPassedOver() {
    Trace trace =
        new Trace()
            .repeat(
                10,
                step -> {
                  step.copy(1, "host_to_device", MIB, 10 * MS);
                  step.launch(2, "k", MS);
                  step.nextBatch();
                  step.copy(3, "device_to_host", MIB, 28 * MS);
                });
    Finding found = findings(trace).get(0);
    assertThat(found.site().line()).isEqualTo(3);
    assertThat(found.stake().ns()).isEqualTo(380 * MS);
  }

  private static Trace reading(int copies, long bytes, long kernelNs) {
    return new Trace()
        .repeat(
            20,
            trace -> {
              trace.launch(1, "k", kernelNs);
              for (int i = 0; i < copies; i++) {
                trace.copy(2, "device_to_host", bytes, US);
              }
            });
  }

  @Test
  void copiesAreTinyIfTheyAreManyAndSmallAndCostMoreThanTheKernels() {
    assertThat(findings(reading(100, 4, 50 * US))).map(Finding::id).containsExactly("tiny_copies");
    assertThat(findings(reading(100, 4, MS))).isEmpty();
    assertThat(findings(reading(100, MIB, 50 * US))).map(Finding::id).doesNotContain("tiny_copies");
  }

  private static Trace shapes(int shapes, boolean isBlocked) {
    Trace trace = new Trace();
    for (long shape = 1; shape <= shapes; shape++) {
      for (int run = 0; run < 3; run++) {
        trace.now += run == 0 ? 50 * MS : 0;
        Trace.Span kernel = trace.launch(1, "k", MS).with(Keys.WORKGROUP_SIZE, List.of(shape));
        if (run == 0) {
          kernel
              .with(Keys.QUEUE_WAIT_NS, 50 * MS + 5 * US)
              .with(Keys.BLOCKED_BY, isBlocked ? "other" : null);
        }
      }
    }
    return trace;
  }

  @Test
  void firstRunsAreSlowIfSeveralAreWithNothingInTheirWay() {
    assertThat(findings(shapes(5, false)))
        .map(found -> found.id() + " " + found.stake().ns() / MS)
        .containsExactly("slow_first_run 250");
    assertThat(findings(shapes(2, false))).isEmpty();
    assertThat(findings(shapes(5, true))).isEmpty();
  }

  @Test
  void aChainOfFailuresIsOneFindingAtItsCause() {
    Trace trace = new Trace();
    trace.call(1, Operation.OTHER, "clGetDeviceIDs", US).fails("CL_DEVICE_NOT_FOUND");
    trace.repeat(
        3,
        step -> {
          step.call(2, Operation.OTHER, "clSetKernelArg", US).fails("CL_INVALID_ARG_SIZE");
          step.call(3, Operation.LAUNCH, "clEnqueueNDRangeKernel", US)
              .fails("CL_INVALID_KERNEL_ARGS");
        });
    trace.now += 1000 * MS;
    trace.call(4, Operation.BUILD, "clBuildProgram", US).fails("CL_BUILD_PROGRAM_FAILURE");
    List<Finding> found = findings(trace);
    assertThat(found)
        .map(one -> one.id() + " " + one.site().line())
        .containsExactly("failed_call 2", "failed_call 4");
    assertThat(found.get(0).evidence())
        .containsSubsequence("CL_INVALID_ARG_SIZE, 3 times", "Then", "CL_INVALID_KERNEL_ARGS");
  }

  @Test
  void whatFollowsAFailedAllocationIsNoFindingOfItsOwn() {
    Trace trace = new Trace();
    trace
        .call(1, Operation.ALLOC, "clCreateBuffer", US)
        .fails("CL_OUT_OF_RESOURCES")
        .with(Keys.MEMORY_HOLDERS, "nothing");
    trace.call(2, Operation.COPY, "clEnqueueWriteBuffer", US).fails("CL_INVALID_MEM_OBJECT");
    assertThat(findings(trace)).map(Finding::id).containsExactly("allocation_failed");
  }

  @Test
  void aRefusalThatALibraryPassesOnIsOneFinding() {
    Trace trace = new Trace();
    trace
        .call(1, Operation.ALLOC, "cudaMalloc", US)
        .fails("cudaErrorMemoryAllocation")
        .with(Keys.MEMORY_HOLDERS, "nothing");
    for (int line = 1; line <= 2; line++) {
      for (String error : List.of("EngineException", "TranslateException")) {
        trace
            .java(line, Operation.OTHER, "JniUtils.zeros", US)
            .fails(error)
            .with(Keys.MEMORY_HOLDERS, "nothing");
        trace.now += US;
      }
    }
    List<Finding> found = findings(trace);
    assertThat(found)
        .map(one -> one.id() + " " + one.site().line())
        .containsExactly("allocation_failed 1", "allocation_failed 2");
    assertThat(found.get(0).evidence()).startsWith("cudaMalloc failed").doesNotContain("such");
    assertThat(found.get(1).evidence()).contains("EngineException");
  }

  @Test
  void smallCopiesWhoseCallsAreUnseenStillDominate() {
    assertThat(findings(reading(100, 4, 20 * US).without(Layer.JAVA, Layer.API)))
        .map(Finding::id)
        .containsExactly("copies_dominate");
  }

  @Test
  void whatHealthyProgramsFailAtIsNoFinding() {
    Trace log = new Trace();
    log.call(1, Operation.OTHER, "cudaDeviceEnablePeerAccess", US)
        .fails("cudaErrorPeerAccessAlreadyEnabled");
    log.call(2, Operation.FREE, "cudaFree", US).fails("cudaErrorCudartUnloading");
    log.call(3, Operation.OTHER, "cuCtxSynchronize", US).fails("CUDA_ERROR_INVALID_CONTEXT");
    assertThat(Trace.report(log).findings()).isEmpty();
    assertThat(findings(log)).map(one -> one.site().line()).containsExactly(3L);
  }

  @Test
  void aKernelThatWasNotFoundIsTheCauseOfItsFailedLaunch() {
    Trace trace = new Trace();
    trace
        .java(1, Operation.OTHER, "JCudaDriver.cuModuleGetFunction", US)
        .fails("CUDA_ERROR_NOT_FOUND");
    trace.now += MS;
    trace.call(2, Operation.LAUNCH, "cuLaunchKernel", US).fails("CUDA_ERROR_INVALID_HANDLE");
    assertThat(findings(trace)).map(one -> one.site().line()).containsExactly(1L);
  }

  @Test
  void aLogOfKernelsAloneIsNotSaidToHaveNoCopies() {
    assertThat(Trace.report(new Trace().repeat(2, trace -> trace.launch(1, "k", MS))).lead())
        .startsWith("On the device, 2 launches took 2.00 ms.");
  }
}
