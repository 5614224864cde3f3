# The HIP, HSA and driver back ends. Their declarations are held to the real headers of each tested
# release of ROCm, which scripts/test installs. The real libraries run in the end-to-end tests.

ROCM_CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/gpuspan
ROCM := $(BUILD)/rocm

ROCM_DECLARATIONS := $(wildcard $(foreach folder,driver rocm/hsa rocm/hip,$(addprefix src/main/c/backends/$(folder)/,*.def *abi.h virtual.h)))
ROCM_5.2.3 := -DONLY_ROCM_5_2 -isystem /usr/include/hsa -isystem /usr/include/hsakmt
ROCM_RELEASE = -DROCM_MAJOR=$(word 1,$(subst ., ,$*)) -DROCM_MINOR=$(word 2,$(subst ., ,$*))
ROCM_CACHED = $(foreach folder,hsa hsakmt .,-isystem $(ROCM_CACHE)/rocm-$*/include/$(folder))

# linux/kfd_ioctl.h includes <drm/drm.h>, which Debian has as <libdrm/drm.h>.
$(ROCM)/drm:
	mkdir -p $(@D)
	ln -sfn /usr/include/libdrm $@

$(ROCM)/rocr-%.checked: src/test/c/rocm/rocr_abi.cpp src/test/c/rocm/same.h $(ROCM_DECLARATIONS)
	mkdir -p $(@D)
	$(CXX) -std=c++17 -fsyntax-only -Wno-deprecated-declarations -Isrc/main/c $(ROCM_RELEASE) $(or $(ROCM_$*),$(ROCM_CACHED)) $<
	touch $@

$(ROCM)/hip-%.checked: src/test/c/rocm/hip_abi.cpp src/test/c/rocm/same.h $(ROCM_DECLARATIONS)
	mkdir -p $(@D)
	$(CXX) -std=c++17 -fsyntax-only -Wno-deprecated-declarations -Isrc/main/c $(ROCM_CACHED) $<
	touch $@

# For a release that the default tests do not have.
check-rocm-%: $(ROCM)/rocr-%.checked $(ROCM)/hip-%.checked ;

# Against the distribution's headers. conda-forge's releases of HIP come without any.
$(ROCM)/%_abi.checked: src/test/c/rocm/%_abi.cpp src/test/c/rocm/same.h $(ROCM_DECLARATIONS) \
		| $(ROCM)/drm
	$(CXX) -std=c++17 -fsyntax-only -Wno-deprecated-declarations -Isrc/main/c -isystem $(ROCM) -isystem $(ROCM)/drm $<
	touch $@

# One library under four names: an OpenCL ICD, ROCr, rocprofiler-sdk, and no GPU library at all.
$(ROCM)/libvendor-sdk.so: VENDOR_FLAGS := -DSDK
$(ROCM)/libvendor-rocr.so: VENDOR_FLAGS := -DROCR
$(ROCM)/libvendor-opencl.so: VENDOR_FLAGS := -DICD
$(ROCM)/libvendor-opencl.so $(ROCM)/libvendor-rocr.so $(ROCM)/libvendor-sdk.so $(ROCM)/libunrelated.so: \
		src/test/c/rocm/vendor.c
	mkdir -p $(@D)
	$(CC) -Wall -Wextra -Werror -shared -fPIC $(VENDOR_FLAGS) -o $@ $<

define ROCM_TESTS
$(BUILD)/$(1)/hsa_test: $(BUILD)/$(1)/src/test/c/rocm/rocr_double.o \
	| $(ROCM)/rocr-5.2.3.checked \
	$(ROCM)/rocr-6.1.0.checked $(ROCM)/rocr-6.3.3.checked \
	$(ROCM)/hip_abi.checked \
	$(ROCM)/libvendor-rocr.so $(ROCM)/libvendor-sdk.so
$(BUILD)/$(1)/driver_test: \
	| $(ROCM)/libvendor-opencl.so $(ROCM)/libunrelated.so $(ROCM)/driver_abi.checked
$(BUILD)/$(1)/driver_test: LDLIBS += -Wl,--wrap=open,--wrap=ioctl
$(BUILD)/$(1)/src/test/c/driver_test.o $(BUILD)/$(1)/src/test/c/hsa_test.o: \
	FLAGS += -DLIBRARIES='"$(abspath $(ROCM))"'
endef
$(foreach variant,asan tsan,$(eval $(call ROCM_TESTS,$(variant))))
