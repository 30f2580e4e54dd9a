# libtinyprof-preload: what `tinyprof run` puts into every process. It links no MPI, Kokkos or AMReX.

PRELOAD_LIB := $(BUILD)/lib/libtinyprof-preload.so

# It takes what it needs of these. Errors and warnings go through the core.
PRELOAD_HELPERS := $(BUILD)/lib/libpreload-helpers.a
$(PRELOAD_HELPERS): $(call objects,$(filter-out %/error.c,$(wildcard src/base/*.c)) \
    src/core/profile/profile.c)

$(PRELOAD_LIB).$(VERSION): $(call objects,$(wildcard src/addons/preload/*.c \
    src/addons/loader/*.c)) $(PRELOAD_HELPERS) src/addons/preload/exports.map $(SHARED_LIB)
	$(call link_shared,src/addons/preload/exports.map,-L$(BUILD)/lib -ltinyprof \
	    -Xlinker -rpath -Xlinker '$$ORIGIN' -pthread -ldl $(BIND_NOW))

all: $(PRELOAD_LIB)
INSTALL_LIBRARIES += $(PRELOAD_LIB)
