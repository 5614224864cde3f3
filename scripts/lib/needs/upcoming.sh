# shellcheck shell=bash
# Releases that only Debian's unstable and experimental suites have. Those suites change from week
# to week, so no default stage depends on them. Each comes with a newer glibc, whose loader must
# start the program.

# Rocm.java names this release.
UPCOMING_ROCM=7.2.4

need_upcoming_rocm() {
  local folder=$CACHE/rocm-$UPCOMING_ROCM
  need_unpacked "rocm-$UPCOMING_ROCM" amd64 'sid experimental' \
    {libamdhip64-7,libhsa-runtime64-1,libamd-comgr3}"=$UPCOMING_ROCM*" \
    --alone {libamdhip64-dev,libhsa-runtime-dev}"=$UPCOMING_ROCM*"
  # The same two folders as in an environment of conda's.
  ln -sfn usr/lib/x86_64-linux-gnu "$folder/lib"
  ln -sfn usr/include "$folder/include"
  need_unpacked "rocm-opencl-$UPCOMING_ROCM" amd64 'sid experimental' \
    {rocm-opencl-icd,libhsa-runtime64-1,libamd-comgr3}"=$UPCOMING_ROCM*"
}

# need_upcoming_jdk VERSION
# Unpacks a JDK into $CACHE/jdkVERSION, and points its programs at the loader that came with it.
need_upcoming_jdk() {
  local root=$CACHE/jdk$1 program
  local real=$root/usr/lib/jvm/java-$1-openjdk-amd64 libraries=$root/usr/lib/x86_64-linux-gnu
  need_unpacked "jdk$1" amd64 sid "openjdk-$1-jdk-headless"
  need_packages patchelf:patchelf
  [[ ! -f $root/patched ]] || return 0
  for program in "$real"/bin/* "$real/lib/jspawnhelper"; do
    patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" --force-rpath \
      --set-rpath "$real/lib:$libraries" "$program"
  done
  touch "$root/patched"
}
