package io.gpuspan.model.api;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GpuFunctionTest {
  @ParameterizedTest
  @CsvFileSource(resources = "/functions.txt")
  void tellsWhatAFunctionDoes(String expected) {
    String name = expected.split(" ", -1)[1];
    GpuFunction function = GpuFunction.of(GpuApi.ofRuntimeOrDriver(name), name);

    String traits = function.traits().stream().sorted().map(t -> " " + t).collect(joining());
    assertThat(function.api().label() + " " + name + " " + function.operation() + traits)
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "clFinish,             SYNCHRONISING, false, true",
    "clCreateBuffer,       PLAIN,         false, false",
    "cuMemcpyDtoH_v2,      SYNCHRONISING, false, true",
    "cuMemcpyHtoD_v2,      PLAIN,         false, true",
    "cuMemcpy,             PLAIN,         false, true",
    "cudaMemcpy,           PLAIN,         true,  true",
    "cudaMemcpyAsync,      PLAIN,         false, true",
    "cudaMemcpyPeer,       PLAIN,         false, true",
    "hipMemcpyWithStream,  PLAIN,         true,  true",
    "cuvsCagraSearch,      PLAIN,         false, true",
    "cuvsCagraIndexParamsCreate, CHATTY,  false, true",
    "cuvsStreamSync,       SYNCHRONISING, false, true",
    "cuvsGetLogLevel,      CHATTY,        false, false"
  })
  void tellsABindingHowToTreatACall(
      String name, CallKind kind, boolean takesDirection, boolean returnsStatus) {
    GpuFunction function = GpuFunction.named(name);

    assertThat(function.kind()).isEqualTo(kind);
    assertThat(function.takesDirection()).isEqualTo(takesDirection);
    assertThat(function.returnsStatus()).isEqualTo(returnsStatus);
    assertThat(GpuApi.isInitial(name.charAt(0))).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "cuLaunchKernel,  0,   false",
    "cuLaunchKernel,  1,   true",
    "cuStreamQuery,   600, false",
    "cuvsCagraSearch, 0,   true",
    "cuvsCagraSearch, 1,   false"
  })
  void tellsAFailure(String name, int status, boolean fails) {
    assertThat(GpuFunction.named(name).isFailure(status)).isEqualTo(fails);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "n",
        "cl",
        "close",
        "clock_gettime",
        "curl_easy_init",
        "hipster",
        "hsa",
        "hsaKmtOpenKFD"
      })
  void leavesOtherNamesAlone(String name) {
    assertThat(GpuFunction.named(name)).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "OPENCL, -30, CL_INVALID_VALUE",
    "HIP, 2, hipErrorOutOfMemory",
    "HSA, 4097, HSA_STATUS_ERROR_INVALID_ARGUMENT",
    "CUDA_DRIVER, 100, CUDA_ERROR_NO_DEVICE",
    "CUDA_RUNTIME, 35, cudaErrorInsufficientDriver",
    "OPENCL, -9999, -9999"
  })
  void namesStatuses(GpuApi api, int status, String name) {
    assertThat(StatusNames.name(api, status)).isEqualTo(name);
  }
}
