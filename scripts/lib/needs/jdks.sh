# shellcheck shell=bash
# The JDKs and build tools that the agent is tested with.

need_jdks_for_tests() {
  need_test_jdk 17
  need_test_jdk 25
  need_test_jdk 21 # this and the next have their own ways to walk a stack
  need_test_jdk 23
  need_conda_environment jdk8 openjdk=8 # too old for the agent, which must say so
  need_conda_environment gradle gradle
}
