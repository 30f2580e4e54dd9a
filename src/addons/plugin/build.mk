# libtinyprof-plugin: the core without jemalloc, behind entry points that can be redirected.

# Other objects are shared with the core, unless they hold bytecode, whose symbols cannot be renamed.
PLUGIN_REBUILT := $(if $(HAS_LTO),$(CORE_SOURCES),$(sort $(filter src/core/arena/%,$(CORE_SOURCES)) \
    $(shell grep -l TPI_HAVE_JEMALLOC $(CORE_SOURCES))))
PLUGIN_OBJECTS := $(call objects,$(wildcard src/addons/plugin/*.c))
$(PLUGIN_OBJECTS): override CFLAGS += -fno-lto
$(PLUGIN_OBJECTS): PART_FLAGS += -DTPI_ABI='"$(ABI)"'
$(BUILD)/lint/src/addons/plugin/%: LINT_FLAGS += -DTPI_ABI='"$(ABI)"'

$(BUILD)/obj/no-jemalloc/%.o: %.c $(CONFIG)
	$(call announce,CC)
	$(Q)$(CC) $(filter-out -DTPI_HAVE_JEMALLOC=%,$(TP_CPPFLAGS)) -DTPI_HAVE_JEMALLOC=0 $(CPPFLAGS) \
	    $(TP_CFLAGS) $(CFLAGS) -fno-lto $(UNDO_FAST_MATH) -MMD -MP -c $< -o $@

# Each exported function tp_NAME becomes tpi_own_tp_NAME, and a line of functions.inc.
PLUGIN_CORE := $(BUILD)/obj/no-jemalloc/core.o
$(PLUGIN_CORE): $(call objects,$(filter-out $(PLUGIN_REBUILT),$(CORE_SOURCES)) \
    $(addprefix no-jemalloc/,$(PLUGIN_REBUILT)))
	$(call announce,GEN)
	$(Q)$(LD) -r $^ -o $@.raw
	$(Q)$(NM) -g --defined-only $@.raw | \
	    awk '$$2 ~ /[TW]/ && $$3 ~ /^tp_/ { print $$3, "tpi_own_" $$3 }' >$@.names
	$(Q)$(OBJCOPY) --redefine-syms=$@.names $@.raw $@

$(BUILD)/gen/functions.inc: $(PLUGIN_CORE)
	$(call announce,GEN)
	$(Q)awk '{ print "FUNCTION(" $$1 ")" }' $<.names >$@
$(call compiled,$(wildcard src/addons/plugin/*.c)): $(BUILD)/gen/functions.inc

$(PLUGIN_LIB).$(VERSION): $(PLUGIN_OBJECTS) $(PLUGIN_CORE) src/packaging/exports.map
	$(call link_shared,src/packaging/exports.map,$(CORE_LIBS))

all: $(PLUGIN_LIB)
INSTALL_LIBRARIES += $(PLUGIN_LIB)
INSTALL_TEMPLATES += src/addons/plugin/tinyprof-plugin.pc.in:lib/pkgconfig
