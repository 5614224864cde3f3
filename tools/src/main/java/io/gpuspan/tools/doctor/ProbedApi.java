package io.gpuspan.tools.doctor;

/** The APIs that the doctor tries. */
enum ProbedApi {
  OPENCL("OpenCL"),
  HIP("ROCm"),
  CUDA("CUDA");

  private final String title;

  ProbedApi(String title) {
    this.title = title;
  }

  String title() {
    return title;
  }

  Probe probe(CheckFile findings) {
    return switch (this) {
      case OPENCL -> new OpenClProbe(findings);
      case HIP -> new HipProbe(findings);
      case CUDA -> new CudaProbe(findings);
    };
  }
}
