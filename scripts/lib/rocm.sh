# shellcheck shell=bash
# Sets the environment for programs on ROCm. Source needs.sh first, and run from the repository's root.
# The use_ functions export SAXPY_HSACO, the demo's kernel compiled for the GPU.

KFD_TOPOLOGY=/sys/devices/virtual/kfd/kfd/topology
ROCM_BUILT=$PWD/verification/target/rocm

# Prints the instruction set of the first AMD GPU, such as gfx90a, or fails if there is none.
amd_gpu_isa() {
  local version
  [[ -e /dev/kfd ]] || return 1
  version=$(cat "$KFD_TOPOLOGY"/nodes/*/properties 2>/dev/null |
    awk '$1 == "gfx_target_version" && $2 > 0 && !found++ { print $2 }')
  [[ -n $version ]] || return 1
  printf 'gfx%d%x%x\n' $((version / 10000)) $((version / 100 % 100)) $((version % 100))
}

# use_amd_gpu ISA
# Uses AMD's own installation of ROCm if there is one, and otherwise the distribution's.
use_amd_gpu() {
  local home=${ROCM_PATH:-/opt/rocm} clang=clang-15
  if [[ -x $home/llvm/bin/clang ]]; then
    clang=$home/llvm/bin/clang
    export LD_LIBRARY_PATH=$home/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  else
    need_rocm
  fi
  export SAXPY_HSACO=$ROCM_BUILT/saxpy-$1.hsaco
  make --silent -C verification/src/test/c AMD_CLANG="$clang" "../../../target/rocm/saxpy-$1.hsaco"
}

# Runs the distribution's ROCm over the stand-in for the kernel driver. KFD_STANDIN_KERNEL_US sets
# how long a kernel takes. It exports LD_PRELOAD, so call it in a subshell.
use_rocm_standin() {
  need_rocm
  make --silent -C verification/src/test/c standin
  export SAXPY_HSACO=$ROCM_BUILT/saxpy-gfx900.hsaco
  export KFD_STANDIN_TOPOLOGY=$ROCM_BUILT/topology
  export LD_PRELOAD=$ROCM_BUILT/libkfd-standin.so
}

use_amd_gpu_or_standin() {
  local isa
  if isa=$(amd_gpu_isa); then
    say "Using the AMD GPU ($isa)"
    use_amd_gpu "$isa"
  else
    say "There is no AMD GPU, so ROCm runs over a stand-in for its kernel driver." \
      "The calls are real; the device and its times are made up."
    use_rocm_standin
  fi
}

# Makes AMD's the only OpenCL platform, and sets java_launcher to the words that must precede java.
# A machine with an AMD GPU uses its own OpenCL, if it has AMD's.
use_amd_opencl() {
  local libraries=$AMD_OPENCL/usr/lib/x86_64-linux-gnu own
  own=$(compgen -G '/etc/OpenCL/vendors/amdocl*.icd' | head -n 1) || true
  if [[ -n $own ]] && amd_gpu_isa >/dev/null; then
    export OCL_ICD_VENDORS=$own
  else
    need_amd_opencl
    export OCL_ICD_VENDORS=$AMD_OPENCL/etc/OpenCL/vendors
    # shellcheck disable=SC2034 # The caller reads it.
    java_launcher=("$libraries/ld-linux-x86-64.so.2" --library-path "$libraries")
  fi
}
