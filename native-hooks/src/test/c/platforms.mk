# `make test-platforms` runs the tests on glibc 2.17: on x86-64, and on AArch64 under qemu-user. The
# AArch64 programs then run again with pages of 64 kB, on Debian's glibc, since qemu 7 cannot map the
# older one's libraries so. scripts/test installs all three.
#
# Each is `make test` in a folder of its own. Its first build loses the sanitizers, which need a
# newer glibc. As in the released jar, the headers are this machine's.

PLATFORMS_CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/gpuspan
amd64_ROOT := $(PLATFORMS_CACHE)/glibc-2.17/x86_64-conda-linux-gnu/sysroot
aarch64_ROOT := $(PLATFORMS_CACHE)/glibc-2.17/aarch64-conda-linux-gnu/sysroot

# What depends on the C library, and for AArch64 what else needs no vendor's library.
amd64_TESTS := interpose library flight exit stress
aarch64_TESTS := $(amd64_TESTS) batch buffer calls context lane metrics opencl outstanding pending \
	requests sampling tables

# $(call test_on,PROCESSOR,LAUNCHER)
test_on = $(MAKE) test BUILD=$(BUILD)/old-$(1) TESTS='$($(1)_TESTS)' RUN='$(2)' SANITIZED=asan \
	asan_FLAGS=-O1 CC='$($(1)_CC) -B$($(1)_ROOT)/usr/lib64 -Wl,--sysroot=$($(1)_ROOT) $($(1)_LINK)'

test-platforms: test-amd64 test-aarch64

test-amd64:
	+$(call test_on,amd64,$(amd64_ROOT)/lib64/ld-linux-x86-64.so.2 --library-path $(amd64_ROOT)/lib64)

test-aarch64:
	+$(call test_on,aarch64,qemu-aarch64 -L $(aarch64_ROOT))
	+$(call test_on,aarch64,qemu-aarch64 -L $(PLATFORMS_CACHE)/arm64 -p 65536)

.PHONY: test-platforms test-amd64 test-aarch64
