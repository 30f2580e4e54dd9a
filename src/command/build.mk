# The tinyprof command. It links the core statically, because it uses its internals.

ifneq ($(HAVE_JANSSON),)
COMMAND := $(BUILD)/bin/tinyprof
# Everything but main, so that unit tests and fuzzers can link it.
COMMAND_LIB := $(BUILD)/lib/libcommand.a
COMMAND_SOURCES := $(filter-out src/command/cli/main.c,$(wildcard src/command/*/*.c))
$(call objects,$(COMMAND_SOURCES)): PART_FLAGS += $(JANSSON_CFLAGS)
$(COMMAND_LIB): $(call objects,$(COMMAND_SOURCES))

$(COMMAND): $(call objects,src/command/cli/main.c) $(COMMAND_LIB) $(STATIC_LIB)
	$(call announce,LD)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(JANSSON_LIBS) $(CORE_LIBS) -o $@

# The HTML report's page, as C. A module comes after those that it imports.
PAGE_SOURCES := $(addprefix src/command/html/page/,page.html style.css talk.css \
    $(addsuffix .js,format dom tree flame grid plot sheet \
    findings steps timers memory talk verdict \
    profile diff scale main))
$(BUILD)/gen/page.inc: src/command/html/embed.sh $(PAGE_SOURCES)
	$(call announce,GEN)
	$(Q)sh $^ >$@
$(call compiled,src/command/html/html.c): $(BUILD)/gen/page.inc

# Not made from --help, because a cross build cannot run the command.
MANUAL := $(BUILD)/gen/tinyprof.1
$(MANUAL): src/command/cli/manual.awk docs/command.md include/tinyprof/status.h
	$(call announce,GEN)
	$(Q)awk -v version=$(VERSION) -f $< docs/command.md >$@

all: $(COMMAND) $(MANUAL)
INSTALL_FILES += $(COMMAND):bin $(MANUAL):share/man/man1
endif
