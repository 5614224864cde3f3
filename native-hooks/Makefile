# `make` builds the library into Maven's output folder, for this machine's processor.
# `make PROCESSORS="amd64 aarch64"` builds it for both, with a cross compiler for the other one.
# `make test` runs each src/test/c/*_test.c, linked with all of the library but its JNI entry points,
# under ASan with UBSan and under TSan. `make test TESTS=batch` runs one. A src/test/c/NAME.mk adds
# flags or checks for one back end, and platforms.mk runs the tests on other systems.

JAVA_HOME ?= $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac)))
ARCH ?= $(subst x86_64,amd64,$(shell uname -m))
PROCESSORS := $(ARCH)

BUILD := target/native
PACKED := target/classes/io/gpuspan/hooks
SOURCES := $(shell find src/main/c -name '*.c')
TESTED := $(filter-out src/main/c/jvm/%,$(SOURCES))
SUPPORT := $(patsubst %,src/test/c/support/%.c,calls clock notices reader run)
TESTS ?= $(patsubst src/test/c/%_test.c,%,$(wildcard src/test/c/*_test.c))

# A thread-local variable of the initial-exec model costs no call. Descriptors are nearly as quick,
# but before glibc 2.40 a thread's first use of one can clobber vector registers on x86-64.
FLAGS := -std=c11 -D_GNU_SOURCE -Wall -Wextra -Werror -fPIC -fvisibility=hidden -pthread -MMD -MP \
	-fsigned-char -ftls-model=initial-exec \
	-Isrc/main/c -I../model/src/main/resources -I$(JAVA_HOME)/include -I$(JAVA_HOME)/include/linux
# A vector load of fields that have just been stored one by one waits for the stores to complete.
OPTIMISED := -O2 -flto -flto-partition=one -fno-plt -fno-tree-vectorize
amd64_FLAGS := $(OPTIMISED)
aarch64_FLAGS := $(OPTIMISED)
asan_FLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
tsan_FLAGS := -O1 -g -fsanitize=thread

amd64_CC := x86_64-linux-gnu-gcc
aarch64_CC := aarch64-linux-gnu-gcc
$(ARCH)_CC := $(CC)
compiler = $(or $($(1)_CC),$(CC))

# Grace and some distributions have pages of 64 kB.
aarch64_LINK := -Wl,-z,max-page-size=65536,-z,common-page-size=65536

# A library that an earlier build left for another processor might not match the Java code.
libraries: $(PROCESSORS:%=$(PACKED)/linux-%/libgpuspan.so)
	rm -rf $(filter-out $(PROCESSORS:%=$(PACKED)/linux-%),$(wildcard $(PACKED)/linux-*))

include old-glibc.mk

# It has no debug information, but keeps its symbol table for the names in a crash report.
define LIBRARY
$(PACKED)/linux-$(1)/libgpuspan.so: $(SOURCES:%.c=$(BUILD)/$(1)/%.o) $(OLD_GLIBC:%=$(BUILD)/$(1)/%)
	mkdir -p $$(@D)
	$(call compiler,$(1)) $(OPTIMISED) $($(1)_LINK) -shared -o $$@ \
		-Wl,-soname,libgpuspan.so,-z,now,-z,defs,--strip-debug,--no-as-needed $$^
endef
$(foreach processor,$(PROCESSORS),$(eval $(call LIBRARY,$(processor))))

define VARIANT
$(BUILD)/$(1)/%.o: %.c Makefile
	mkdir -p $$(@D)
	$(call compiler,$(1)) $$(FLAGS) $$($(1)_FLAGS) -c -o $$@ $$<

$(BUILD)/$(1)/%_test: $(BUILD)/$(1)/src/test/c/%_test.o $(TESTED:%.c=$(BUILD)/$(1)/%.o) \
		$(SUPPORT:%.c=$(BUILD)/$(1)/%.o)
	$$(CC) $$($(1)_FLAGS) -pthread -o $$@ $$(filter %.o,$$^) $$(LDLIBS) -ldl \
		-Wl,--wrap=gs_system_now,--wrap=gs_clock_check
endef
$(foreach variant,$(PROCESSORS) asan tsan,$(eval $(call VARIANT,$(variant))))

$(BUILD)/%/profile_test: LDLIBS += -lm

# GCC's sanitizers predate the address randomisation of recent kernels.
RUN := setarch -R
SANITIZED := asan tsan
test: $(foreach variant,$(SANITIZED),$(TESTS:%=$(BUILD)/$(variant)/%_test))
	set -e; for test in $(filter %_test,$^); do echo "$$test"; $(RUN) $$test; done

-include $(wildcard src/test/c/*.mk)
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)

.DEFAULT_GOAL := libraries
.PHONY: libraries test
.SECONDARY:
