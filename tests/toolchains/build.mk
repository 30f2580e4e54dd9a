# Other compilers than the system's: the newest, and one for Arm.

.PHONY: test-new-gcc test-new-clang test-arm
TEST_ALL_STEPS += test-new-gcc test-new-clang test-arm

# conda-forge's compilers bring a C library of their own, and so do not see the system's packages.
MULTIARCH = $(shell $(CC) -print-multiarch)
ON_SYSTEM = --sysroot=/ -idirafter /usr/include/$(MULTIARCH) -B/usr/lib/$(MULTIARCH)

# $(call with_new,NAME,C++ COMPILER,OPTIONS) builds everything with warnings as errors, runs the
# example, and compiles the C++ one. The compilers are in the folder NAME of TOOL_CACHE.
with_new = $(if $(wildcard $(TOOL_CACHE)/$(1)/bin/$(1)), \
    $(MAKE) BUILD=$(BUILD)/new-$(1) CC='$(TOOL_CACHE)/$(1)/bin/$(1) $(ON_SYSTEM)' CFLAGS='-O2 -Werror' \
        $(3) all run ARGS=tiny_profiler.output_file=/dev/null && \
    $(TOOL_CACHE)/$(1)/bin/$(2) -std=c++26 -O2 -Iinclude $(CXX_WARNINGS) -Werror -S docs/examples/decay.cpp \
        -o /dev/null, \
    $(call skip,the newest $(1) is not in TOOL_CACHE))

test-new-gcc:
	+$(Q)$(call with_new,gcc,g++,FC=$(TOOL_CACHE)/gcc/bin/gfortran FFLAGS='-O2 -Wall -Wextra -Werror')

test-new-clang:
	+$(Q)$(call with_new,clang,clang++)

ARM := aarch64-linux-gnu
ARM_ROOT := $(TOOL_CACHE)/arm
ARM_LIBRARIES := $(ARM_ROOT)/usr/lib/$(ARM)
test-arm: export CK_TIMEOUT_MULTIPLIER := 10
test-arm:
ifeq ($(and $(call have,$(ARM)-gcc),$(call have,qemu-aarch64),$(wildcard $(ARM_ROOT))),)
	@$(call skip,the tests for Arm need $(ARM)-gcc and qemu-aarch64 and the libraries in TOOL_CACHE)
else
	+$(Q)PKG_CONFIG_LIBDIR=$(ARM_LIBRARIES)/pkgconfig PKG_CONFIG_SYSROOT_DIR=$(ARM_ROOT) \
	    $(MAKE) BUILD=$(BUILD)/arm CC=$(ARM)-gcc LD=$(ARM)-ld NM=$(ARM)-nm OBJCOPY=$(ARM)-objcopy \
	    MPICC= FC=false CFLAGS='-O2 -Werror' CPPFLAGS='-I$(ARM_ROOT)/usr/include -DTESTS_EMULATED' \
	    LDFLAGS='-L$(ARM_LIBRARIES) -Wl,-rpath,$(ARM_LIBRARIES)' \
	    EMULATOR='qemu-aarch64 -L /usr/$(ARM) -E GCONV_PATH=$(ARM_LIBRARIES)/gconv' \
	    UNIT_FOLDERS='$(filter base core/%,$(UNIT_FOLDERS))' all test-unit
endif
