# Finds the dependencies, and says what it found.

PKG_CONFIG ?= pkg-config
OBJCOPY ?= objcopy
NM ?= nm

# $(call pkg,FLAG,PACKAGE) is empty where the package, or pkg-config itself, is missing.
pkg = $(strip $(shell $(PKG_CONFIG) $(1) $(2) 2>/dev/null))
# $(call links,HEADER,EXPRESSION,FLAGS) is "yes" if a program that uses them builds.
links = $(shell out=$$(mktemp) && \
    printf '\043include <%s>\nint main(void) { return !(%s); }\n' '$(1)' '$(2)' | \
    $(CC) $(CPPFLAGS) $(CFLAGS) -w -x c - -x none $(3) $(LDFLAGS) -o "$$out" 2>/dev/null && echo yes; \
    rm -f "$$out")
# $(call have,PROGRAM) is its path, or empty.
have = $(shell command -v $(firstword $(1)) 2>/dev/null)
# $(call found,WHAT,TEXT) adds a line to the summary. TEXT has no comma or single quote.
found = $(eval SUMMARY += '$(1)' '$(2)')

ifeq ($(call links,stdio.h,puts("")),)
$(error CC=$(CC) cannot build a program with these flags. Load a compiler module, or run `make setup`)
endif
$(call found,compiler,$(CC) $(shell $(CC) -dumpversion))

ifeq ($(JEMALLOC),0)
$(call found,jemalloc,off (JEMALLOC=0): arenas use the system malloc)
else
JEMALLOC_CFLAGS := $(call pkg,--cflags,jemalloc)
JEMALLOC_ARCHIVE ?= $(firstword $(wildcard \
    $(addsuffix /libjemalloc_pic.a,$(patsubst -L%,%,$(filter -L%,$(LDFLAGS))) \
        $(call pkg,--variable=libdir,jemalloc)) \
    $(shell $(CC) -print-file-name=libjemalloc_pic.a)))
JEMALLOC_ARCHIVE := $(JEMALLOC_ARCHIVE)
ifeq ($(and $(JEMALLOC_ARCHIVE),$(call links,jemalloc/jemalloc.h,MALLOCX_ZERO,$(JEMALLOC_CFLAGS))),)
$(error jemalloc (libjemalloc_pic.a and its header) was not found. Install libjemalloc-dev \
    (`make setup` does), add your own build to PKG_CONFIG_PATH, or build without it: make JEMALLOC=0)
endif
JEMALLOC_PREFIX := $(shell $(NM) -g --defined-only $(JEMALLOC_ARCHIVE) 2>/dev/null | \
    sed -n 's/.* T \(.*\)nallocx$$/\1/p')
$(call found,jemalloc,$(JEMALLOC_ARCHIVE))
endif

INIPARSER_CFLAGS := $(call pkg,--cflags,iniparser)
INIPARSER_LIBS := $(or $(call pkg,--libs,iniparser),-liniparser)
HAVE_INIPARSER := $(or \
    $(call links,iniparser/iniparser.h,iniparser_load(""),$(INIPARSER_CFLAGS) $(INIPARSER_LIBS)),\
    $(call links,iniparser.h,iniparser_load(""),$(INIPARSER_CFLAGS) $(INIPARSER_LIBS)))
ifeq ($(HAVE_INIPARSER),)
INIPARSER_LIBS :=
$(call found,iniparser,not found: .ini files will be refused. Install libiniparser-dev or set CPPFLAGS and LDFLAGS)
else
$(call found,iniparser,$(INIPARSER_LIBS))
# Empty if it is an archive.
INIPARSER_SONAME := $(shell out=$$(mktemp) && $(CC) $(LDFLAGS) -shared -x c /dev/null -x none \
    -Wl,--no-as-needed $(INIPARSER_LIBS) -o "$$out" 2>/dev/null && \
    grep -ao 'libiniparser[0-9]*\.so[.0-9]*' "$$out" | head -n 1; rm -f "$$out")
endif

# In a conda environment, iconv.h may be that of GNU's separate library.
ICONV_LIBS := $(if $(call links,iconv.h,iconv_close(0)),,-liconv)

JANSSON_CFLAGS := $(call pkg,--cflags,jansson)
JANSSON_LIBS := $(or $(call pkg,--libs,jansson),-ljansson)
HAVE_JANSSON := $(call links,jansson.h,json_object(),$(JANSSON_CFLAGS) $(JANSSON_LIBS))
$(call found,jansson,$(if $(HAVE_JANSSON),$(JANSSON_LIBS),not found: skipping the tinyprof command. Install libjansson-dev or set PKG_CONFIG_PATH))

$(call found,dlopen,$(if $(filter 0,$(DL)),off (DL=0): no tools or back ends are loaded,on))

# Changes only when the options or the findings do, and everything that is compiled depends on it.
CONFIG := $(BUILD)/config.txt
.PHONY: FORCE
$(CONFIG): FORCE
	@mkdir -p $(@D)
	@printf '  %-12s %s\n' $(SUMMARY) \
	    flags '$(subst ','\'',$(strip $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)))' >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; echo 'tinyprof $(VERSION):'; cat $@; fi
