# `make` builds the library into Maven's output folder. `make test` runs each src/test/c/*_test.c,
# linked with all of the library but its JNI entry points, under ASan with UBSan and under TSan.
# `make test TESTS=batch` runs one. A src/test/c/NAME.mk adds flags or checks for one back end.

JAVA_HOME ?= $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac)))
ARCH ?= $(subst x86_64,amd64,$(shell uname -m))

BUILD := target/native
LIBRARY := target/classes/io/gpuspan/hooks/linux-$(ARCH)/libgpuspan.so
SOURCES := $(shell find src/main/c -name '*.c')
TESTED := $(filter-out src/main/c/jvm/%,$(SOURCES))
SUPPORT := $(patsubst %,src/test/c/support/%.c,calls clock notices reader run)
TESTS ?= $(patsubst src/test/c/%_test.c,%,$(wildcard src/test/c/*_test.c))

FLAGS := -std=c11 -D_GNU_SOURCE -Wall -Wextra -Werror -fPIC -fvisibility=hidden -pthread -MMD -MP \
	-Isrc/main/c -I$(JAVA_HOME)/include -I$(JAVA_HOME)/include/linux
# Descriptors make a thread-local variable of a loaded library nearly as quick as a program's own.
amd64_FLAGS := -mtls-dialect=gnu2
release_FLAGS := -O2 -flto -flto-partition=one -fno-plt $($(ARCH)_FLAGS)
asan_FLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
tsan_FLAGS := -O1 -g -fsanitize=thread

$(LIBRARY): $(SOURCES:%.c=$(BUILD)/release/%.o)
	mkdir -p $(@D)
	$(CC) $(release_FLAGS) -shared -pthread -Wl,-soname,libgpuspan.so,-z,now,-z,defs,-z,nodelete \
		-o $@ $^ -ldl

define VARIANT
$(BUILD)/$(1)/%.o: %.c
	mkdir -p $$(@D)
	$$(CC) $$(FLAGS) $$($(1)_FLAGS) -c -o $$@ $$<

$(BUILD)/$(1)/%_test: $(BUILD)/$(1)/src/test/c/%_test.o $(TESTED:%.c=$(BUILD)/$(1)/%.o) \
		$(SUPPORT:%.c=$(BUILD)/$(1)/%.o)
	$$(CC) $$($(1)_FLAGS) -pthread -o $$@ $$(filter %.o,$$^) $$(LDLIBS) -ldl \
		-Wl,--wrap=gs_system_now,--wrap=gs_clock_check
endef
$(foreach variant,release asan tsan,$(eval $(call VARIANT,$(variant))))

# GCC's sanitizers predate the address randomisation of recent kernels.
test: $(foreach variant,asan tsan,$(TESTS:%=$(BUILD)/$(variant)/%_test))
	set -e; for test in $(filter %_test,$^); do echo "$$test"; setarch -R $$test; done

-include $(wildcard src/test/c/*.mk)
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)

.DEFAULT_GOAL := $(LIBRARY)
.PHONY: test
.SECONDARY:
