# libtinyprof-kokkos: the profiler as a Kokkos tool. It needs no Kokkos to build.

KOKKOS_LIB := $(BUILD)/lib/libtinyprof-kokkos.so

# It finds the plugin beside itself, wherever the two are installed.
$(KOKKOS_LIB).$(VERSION): $(call objects,$(wildcard src/addons/kokkos/*.c) \
    src/core/backends/library.c src/base/cxx_name.c) $(PLUGIN_LIB) src/addons/kokkos/exports.map
	$(call link_shared,src/addons/kokkos/exports.map,$(PLUGIN_LIB) -Xlinker -rpath -Xlinker '$$ORIGIN' \
	    -pthread $(if $(filter 0,$(DL)),,-ldl))

all: $(KOKKOS_LIB)
INSTALL_LIBRARIES += $(KOKKOS_LIB)
