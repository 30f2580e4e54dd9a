# libtinyprof-openmp: tells the core what OpenMP's threads do. It needs no OpenMP to build.

OPENMP_LIB := $(BUILD)/lib/libtinyprof-openmp.so
OPENMP_STATIC_LIB := $(BUILD)/lib/libtinyprof-openmp.a
OPENMP_OBJECTS := $(call objects,$(addprefix src/addons/,loader/objects.c openmp/manners.c \
    openmp/member.c openmp/ompt.c))

# Link-time optimization would lose the versions of the names, and --wrap's hold on them.
$(call objects,src/addons/openmp/gomp.c src/addons/openmp/linked.c): override CFLAGS += -fno-lto
$(OPENMP_LIB).$(VERSION): $(OPENMP_OBJECTS) $(call objects,src/addons/openmp/find.c \
    src/addons/openmp/gomp.c) src/addons/openmp/exports.map $(SHARED_LIB)
	$(call link_shared,src/addons/openmp/exports.map,-L$(BUILD)/lib -ltinyprof \
	    -Xlinker -rpath -Xlinker '$$ORIGIN' -pthread -ldl $(BIND_NOW))

$(BUILD)/obj/openmp-archive/gomp.o: src/addons/openmp/gomp.c $(CONFIG)
	$(call announce,CC)
	$(Q)$(CC) $(TP_CPPFLAGS) -DTPI_OPENMP_ARCHIVE $(CPPFLAGS) $(TP_CFLAGS) $(CFLAGS) -fno-lto \
	    -MMD -MP -c $< -o $@
$(OPENMP_STATIC_LIB): $(OPENMP_OBJECTS) $(call objects,src/addons/openmp/linked.c) \
    $(BUILD)/obj/openmp-archive/gomp.o

# The linker's options for the archive.
OPENMP_WRAPS := --undefined=ompt_start_tool$(shell sed -n 's/^ *CALL.\([a-z_]*\),.*/,--wrap=GOMP_\1/p' \
    src/addons/openmp/calls.h | tr -d '\n')

OPENMP_ANCHOR := $(call objects,src/addons/openmp/openmp-anchor.c)
$(OPENMP_ANCHOR): override CFLAGS += -fno-lto

all: $(OPENMP_LIB) $(OPENMP_STATIC_LIB) $(OPENMP_ANCHOR)
INSTALL_FILES += $(OPENMP_STATIC_LIB):lib $(OPENMP_ANCHOR):lib/tinyprof
INSTALL_LIBRARIES += $(OPENMP_LIB)
INSTALL_TEMPLATES += src/addons/openmp/tinyprof-openmp.pc.in:lib/pkgconfig
TEMPLATE_WORDS += OPENMP_WRAPS
