# The tinyprof command. It links the core statically, because it uses its internals.

ifneq ($(HAVE_JANSSON),)
COMMAND := $(BUILD)/bin/tinyprof
# Everything but main, so that unit tests and fuzzers can link it.
COMMAND_LIB := $(BUILD)/lib/libcommand.a
COMMAND_SOURCES := $(filter-out src/cli/main.c,$(wildcard src/cli/*.c $(CORE_FOLDERS:%=src/%/*/*.c)))
$(call objects,$(COMMAND_SOURCES)): PART_FLAGS += $(JANSSON_CFLAGS)
$(COMMAND_LIB): $(call objects,$(COMMAND_SOURCES))

$(COMMAND): $(call objects,src/cli/main.c) $(COMMAND_LIB) $(STATIC_LIB)
	$(call announce,LD)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(JANSSON_LIBS) $(CORE_LIBS) -o $@

# The HTML report's page, as C. A module comes after those that it imports.
PAGE_SOURCES := $(addprefix src/report/html/page/,page.html style.css \
    $(addsuffix .js,format dom tree flame grid timers profile diff main))
$(BUILD)/gen/page.inc: src/report/html/embed.sh $(PAGE_SOURCES)
	$(call announce,GEN)
	$(Q)sh $^ >$@
$(call objects,src/report/html/html.c) $(BUILD)/lint/src/report/html/html.c.ok: $(BUILD)/gen/page.inc

all: $(COMMAND)
INSTALL_FILES += $(COMMAND):bin
INSTALL_TEMPLATES += src/cli/tinyprof.1.in:share/man/man1
endif
