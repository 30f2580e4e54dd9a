# libtinyprof-preload: what `tinyprof run` puts into every process. It links no MPI, Kokkos or AMReX.

PRELOAD_LIB := $(BUILD)/lib/libtinyprof-preload.so

$(PRELOAD_LIB).$(VERSION): $(call objects,$(wildcard src/addons/preload/*.c)) \
    src/addons/preload/exports.map $(SHARED_LIB)
	$(call link_shared,src/addons/preload/exports.map,-L$(BUILD)/lib -ltinyprof \
	    -Xlinker -rpath -Xlinker '$$ORIGIN' -pthread -ldl)

all: $(PRELOAD_LIB)
INSTALL_LIBRARIES += $(PRELOAD_LIB)
