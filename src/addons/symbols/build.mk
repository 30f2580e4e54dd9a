# tinyprof-symbols: names the functions of the heap's and the sampler's addresses.

DW_CFLAGS := $(call pkg,--cflags,libdw)
DW_LIBS := $(or $(call pkg,--libs,libdw),-ldw -lelf) -lstdc++
SYMBOLS_SOURCES := $(wildcard src/addons/symbols/*.c)

ifeq ($(call links,elfutils/libdwfl.h,dwfl_begin(0),$(DW_CFLAGS) $(DW_LIBS)),)
$(call found,libdw,not found: functions will be shown as addresses. Install libdw-dev or set PKG_CONFIG_PATH)
LINT_SKIP += $(SYMBOLS_SOURCES)
else
$(call found,libdw,$(DW_LIBS))
SYMBOLS := $(BUILD)/bin/tinyprof-symbols
$(call objects,$(SYMBOLS_SOURCES)): PART_FLAGS += $(DW_CFLAGS)
$(SYMBOLS): $(call objects,$(SYMBOLS_SOURCES)) $(STATIC_LIB)
	$(call announce,LD)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(DW_LIBS) $(CORE_LIBS) -o $@

all: $(SYMBOLS)
INSTALL_FILES += $(SYMBOLS):bin
endif
