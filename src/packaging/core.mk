# The core library, and the rules that compile C.

ABI := 0
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
    -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings
TP_CPPFLAGS := -D_GNU_SOURCE -Iinclude -Isrc -I$(BUILD)/gen $(JEMALLOC_CFLAGS) $(INIPARSER_CFLAGS) \
    -DTPI_HAVE_JEMALLOC=$(if $(filter 0,$(JEMALLOC)),0,1) -DTPI_HAVE_DL=$(if $(filter 0,$(DL)),0,1) \
    -DTPI_HAVE_INIPARSER=$(if $(HAVE_INIPARSER),1,0)
TP_CFLAGS := -std=c11 -fPIC -fvisibility=hidden -pthread $(WARNINGS)
CORE_LIBS := $(INIPARSER_LIBS) $(ICONV_LIBS) -lm -lpthread $(if $(filter 0,$(DL)),,-ldl)

# $(call objects,SOURCES)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
# $(call compiled,SOURCES) also has what the linters make of them.
compiled = $(call objects,$(1)) $(1:%=$(BUILD)/lint/%.ok) $(1:%=$(BUILD)/lint/%.facts)
# Starts a recipe: makes the target's folder and says what is happening.
announce = @mkdir -p $(@D) && printf '  %-4s %s\n' $(1) $@

# The user's -ffast-math must not change what an inputs file means.
UNDO_FAST_MATH = $(if $(filter -ffast-math -Ofast,$(CFLAGS)),-fno-fast-math)

# A part sets PART_FLAGS on its own objects.
$(BUILD)/obj/%.o: %.c $(CONFIG)
	$(call announce,CC)
	$(Q)$(CC) $(TP_CPPFLAGS) $(CPPFLAGS) $(TP_CFLAGS) $(PART_FLAGS) $(CFLAGS) \
	    $(UNDO_FAST_MATH) -MMD -MP -c $< -o $@

INI_ON_DEMAND := src/core/params/ini_on_demand.c
CORE_SOURCES := $(filter-out $(INI_ON_DEMAND),$(wildcard src/base/*.c src/core/*/*.c))
CORE_OBJECTS := $(call objects,$(CORE_SOURCES))
$(call objects,$(INI_ON_DEMAND)): PART_FLAGS += -DTPI_INIPARSER_SONAME='"$(INIPARSER_SONAME)"'
$(BUILD)/lint/$(INI_ON_DEMAND).%: LINT_FLAGS += -DTPI_INIPARSER_SONAME='"$(INIPARSER_SONAME)"'

ifneq ($(JEMALLOC),0)
JEMALLOC_OBJECT := $(BUILD)/obj/jemalloc.o
# Every symbol is renamed, so that the host's malloc stays its own. Those that we use also lose the
# prefix that jemalloc was built with. Its ways to read options are renamed to ours, which find none.
JEMALLOC_USED := mallocx|dallocx|sdallocx|nallocx|mallctl|malloc_conf
$(JEMALLOC_OBJECT): $(JEMALLOC_ARCHIVE) $(CONFIG) src/packaging/core.mk
	$(call announce,GEN)
	$(Q)$(LD) -r -u $(JEMALLOC_PREFIX)mallocx $< -o $@.raw
	$(Q)$(NM) -g --defined-only $@.raw | awk -v prefix='$(JEMALLOC_PREFIX)' '{ name = $$3; \
	    if (name ~ "^" prefix "($(JEMALLOC_USED))$$") name = substr(name, length(prefix) + 1); \
	    print $$3, "tpje_" name }' >$@.names
	$(Q)for name in getenv secure_getenv readlink readlinkat; do echo $$name tpje_$$name; done >>$@.names
	$(if $(filter 0,$(DL)),$(Q)echo dlsym tpi_no_symbol >>$@.names)
	$(Q)$(OBJCOPY) --strip-debug --redefine-syms=$@.names $@.raw $@
endif

STATIC_LIB := $(BUILD)/lib/libtinyprof.a
SHARED_LIB := $(BUILD)/lib/libtinyprof.so
PLUGIN_LIB := $(BUILD)/lib/libtinyprof-plugin.so
# For code that may first run on a signal handler's small stack. Binding a function lazily saves the
# CPU's registers there, which with AVX-512 takes 3 KiB.
BIND_NOW := -Xlinker -z -Xlinker now
HAS_LTO := $(filter -flto%,$(CFLAGS))

$(BUILD)/lib/%.a:
	$(call announce,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

# $(call link_shared,VERSION SCRIPT,LIBRARIES) links the target's objects into NAME.so.$(VERSION).
# nodelete: threads that end after a dlclose still run our destructors.
define link_shared
$(call announce,LD)
$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -shared $(filter %.o %.a,$^) $(2) -o $@ \
    -Wl,-soname,$(@F:.$(VERSION)=.$(ABI)),--version-script=$(1),-z,nodelete \
    $(if $(findstring -fsanitize,$(CFLAGS)),,-Xlinker -z -Xlinker defs)
endef

$(BUILD)/lib/%.so: $(BUILD)/lib/%.so.$(VERSION)
	$(Q)ln -sf $(<F) $@.$(ABI) && ln -sf $(@F).$(ABI) $@

# Whoever links tp_initialize gets every public function, so that a program that exports its symbols
# offers its modules one whole core.
RUN_OBJECT := $(call objects,src/core/run/run.c)
$(BUILD)/obj/whole_run.o: $(CORE_OBJECTS)
	$(call announce,GEN)
	$(Q)$(if $(HAS_LTO),cp $(RUN_OBJECT),$(LD) -r $(RUN_OBJECT) \
	    $$($(NM) -g --defined-only $^ | awk '$$2 ~ /[TW]/ && $$3 ~ /^tp_/ { print "-u", $$3 }') -o) $@

$(STATIC_LIB): $(filter-out $(RUN_OBJECT),$(CORE_OBJECTS)) $(BUILD)/obj/whole_run.o $(JEMALLOC_OBJECT)
# `tinyprof run` brings it into any program. So it needs no library outside glibc, which could stand
# in for the program's own: conda's programs, for one, have a newer libgcc_s.
SHARED_LIBS := $(CORE_LIBS) -static-libgcc $(BIND_NOW)
ifneq ($(and $(INIPARSER_SONAME),$(filter-out 0,$(DL))),)
SHARED_LIBS := $(filter-out $(filter -l%,$(INIPARSER_LIBS)),$(SHARED_LIBS))
$(SHARED_LIB).$(VERSION): $(call objects,$(INI_ON_DEMAND))
endif
$(SHARED_LIB).$(VERSION): $(CORE_OBJECTS) $(JEMALLOC_OBJECT) src/packaging/exports.map
	$(call link_shared,src/packaging/exports.map,$(SHARED_LIBS))

all: $(STATIC_LIB) $(SHARED_LIB)

# What `make install` copies, as SOURCE:FOLDER under the prefix.
INSTALL_FILES := include/tinyprof.h:include $(STATIC_LIB):lib \
    $(addsuffix :include/tinyprof,$(wildcard include/tinyprof/*))
# Shared libraries, by the name that ends in .so.
INSTALL_LIBRARIES := $(SHARED_LIB)
# Files NAME.in, whose @WORDS@ are filled in, as SOURCE:FOLDER.
INSTALL_TEMPLATES := src/packaging/tinyprof.pc.in:lib/pkgconfig
TEMPLATE_WORDS := VERSION ABI CORE_LIBS
