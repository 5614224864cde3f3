# shellcheck shell=bash
# Releases of ROCm.

# The distribution's HIP, and what it takes to build the stand-in for the driver and a kernel.
need_rocm() {
  need_packages libamdhip64-dev libhsa-runtime-dev libhsakmt-dev libdrm-dev clang-15 lld-15
}

# Rocm.java and native-hooks/src/test/c/rocm.mk name these releases, and Debian 12's 5.2.3.
need_rocm_releases() {
  local version
  need_rocm
  need_packages g++:g++
  for version in 6.1.0 6.3.3; do
    need_conda_environment "rocm-$version" "hip-runtime-amd=$version"
  done
}

# AMD's OpenCL, from Debian 13. It needs the glibc that comes with it, whose loader must start the
# program. AmdOpenCl.java names this release.
AMD_OPENCL=$CACHE/rocm-opencl-5.7.1

need_amd_opencl() {
  need_unpacked "${AMD_OPENCL##*/}" amd64 trixie rocm-opencl-icd
}
