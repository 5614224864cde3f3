# shellcheck shell=bash
# NVIDIA's headers and libraries, and the kernel drivers' headers.

# NVIDIA's headers and libraries, of each major version. native-hooks/src/test/c/cuda.mk names them.
need_cupti() {
  local version
  for version in 12.9 13.2; do
    need_conda_environment "cuda-$version" "cuda-version=$version" cuda-cupti-dev cuda-cudart-dev \
      cuda-crt-dev_linux-64 cuda-driver-dev
  done
  # The driver's library, for each. It answers lookups without a GPU.
  need_conda_environment cuda-driver-12 cuda-compat-impl=575.57.08
  need_conda_environment cuda-driver-13 cuda-compat-impl=595.45.04
  # native-hooks/src/test/c/driver.mk names these.
  need_conda_environment linux-6.12 kernel-headers_linux-64=6.12.0
}
