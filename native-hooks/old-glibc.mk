# Makes the library run on glibc 2.17, whichever glibc it is built on.
#
# Until glibc 2.34, the functions below were in libdl and libpthread. A library that is linked with a
# later glibc asks for them in libc, at a version that no earlier one has. So it is linked with two
# empty stand-ins, which give each function its old home and version. Every later glibc honours those.
# src/main/c/compat has the functions that an old glibc lacks altogether.
#
# If PlatformsIT says that a function is too new, add it here or there, or do without it.

OLD_GLIBC := libdl.so.2 libpthread.so.0

libdl.so.2_FUNCTIONS := dladdr dladdr1 dlclose dlerror dlinfo dlmopen dlopen dlsym dlvsym
CLEANUP := __pthread_register_cancel __pthread_unregister_cancel __pthread_unwind_next
libpthread.so.0_FUNCTIONS := $(CLEANUP) \
	sem_destroy sem_init sem_post sem_timedwait sem_trywait sem_wait \
	$(addprefix pthread_,attr_setstacksize create detach getspecific join key_create key_delete \
		mutex_trylock mutexattr_destroy mutexattr_init mutexattr_settype once rwlock_destroy \
		rwlock_init rwlock_rdlock rwlock_tryrdlock rwlock_unlock rwlock_wrlock setname_np \
		setspecific sigmask)

# As the real ones have them.
amd64/libdl.so.2_VERSIONS := GLIBC_2.3.3 { dladdr1; dlinfo; }; GLIBC_2.3.4 { dlmopen; }; \
	GLIBC_2.2.5 { *; };
amd64/libpthread.so.0_VERSIONS := GLIBC_2.12 { pthread_setname_np; }; \
	GLIBC_2.3.3 { $(CLEANUP:%=%;) }; GLIBC_2.2.5 { *; };
aarch64/libdl.so.2_VERSIONS := GLIBC_2.17 { *; };
aarch64/libpthread.so.0_VERSIONS := GLIBC_2.17 { *; };

$(foreach processor,$(PROCESSORS),$(OLD_GLIBC:%=$(BUILD)/$(processor)/%)): old-glibc.mk
	mkdir -p $(@D)
	echo '$($(@:$(BUILD)/%=%)_VERSIONS)' >$@.versions
	printf 'void %s(void) {}\n' $($(@F)_FUNCTIONS) | $(call compiler,$(notdir $(@D))) -xc - \
		-shared -nostdlib -Wl,-soname,$(@F),--version-script,$@.versions -o $@
