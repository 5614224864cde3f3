package io.gpuspan.tools.doctor;

/** The APIs that the doctor tries. */
enum ProbedApi {
  OPENCL("OpenCL", ""),
  HIP("ROCm", ""),
  CUDA("CUDA", "cupti=true");

  private final String title;
  private final String optIn;

  ProbedApi(String title, String optIn) {
    this.title = title;
    this.optIn = optIn;
  }

  String title() {
    return title;
  }

  /** Returns the agent argument that its native layers need, or nothing. */
  String optIn() {
    return optIn;
  }

  Probe probe(CheckFile findings) {
    return switch (this) {
      case OPENCL -> new OpenClProbe(findings);
      case HIP -> new HipProbe(findings);
      case CUDA -> new CudaProbe(findings);
    };
  }
}
