# libtinyprof-sample: which functions take the CPU time.

SAMPLE_LIB := $(BUILD)/lib/libtinyprof-sample.so
SAMPLE_STATIC_LIB := $(BUILD)/lib/libtinyprof-sample.a
SAMPLE_OBJECTS := $(call objects,src/addons/loader/objects.c $(addprefix src/addons/sample/, \
    capture.c counts.c ranges.c sampler.c signal.c threads.c unload.c))

# Link-time optimization would part the assembly from its user.
$(call objects,src/addons/sample/signal.c): override CFLAGS += -fno-lto
$(SAMPLE_LIB).$(VERSION): $(SAMPLE_OBJECTS) $(call objects,src/addons/sample/wrap.c) \
    $(PRELOAD_HELPERS) src/addons/sample/exports.map $(SHARED_LIB)
	$(call link_shared,src/addons/sample/exports.map,-L$(BUILD)/lib -ltinyprof \
	    -Xlinker -rpath -Xlinker '$$ORIGIN' -pthread -ldl $(BIND_NOW))

$(BUILD)/obj/sample-archive/wrap.o: src/addons/sample/wrap.c $(CONFIG)
	$(call announce,CC)
	$(Q)$(CC) $(TP_CPPFLAGS) -DTPI_SAMPLE_ARCHIVE $(CPPFLAGS) $(TP_CFLAGS) $(CFLAGS) -fno-lto \
	    -MMD -MP -c $< -o $@
$(SAMPLE_STATIC_LIB): $(SAMPLE_OBJECTS) $(BUILD)/obj/sample-archive/wrap.o

# The linker's options for the archive.
SAMPLE_WRAPS := --undefined=tp_private_sample$(shell \
    sed -n 's/^WRAP.\([a-z_]*\),.*/,--wrap=\1/p' src/addons/sample/wrap.c | tr -d '\n')

SAMPLE_ANCHOR := $(call objects,src/addons/sample/sample-anchor.c)
$(SAMPLE_ANCHOR): override CFLAGS += -fno-lto

all: $(SAMPLE_LIB) $(SAMPLE_STATIC_LIB) $(SAMPLE_ANCHOR)
INSTALL_FILES += $(SAMPLE_STATIC_LIB):lib $(SAMPLE_ANCHOR):lib/tinyprof
INSTALL_LIBRARIES += $(SAMPLE_LIB)
INSTALL_TEMPLATES += src/addons/sample/tinyprof-sample.pc.in:lib/pkgconfig
TEMPLATE_WORDS += SAMPLE_WRAPS
