# tinyprof. `make help` lists the targets and options.
# Each part adds itself through the build.mk in its own folder.

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:
MAKEFLAGS += --no-print-directory

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
JEMALLOC ?= 1
DL ?= 1
# Tools that Debian lacks, shared between checkouts.
TOOL_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tinyprof
AMREX_PREFIX ?= $(TOOL_CACHE)/amrex

VERSION := $(shell sed -n 's/^.define TP_VERSION "\(.*\)"/\1/p' include/tinyprof/status.h)
Q := $(if $(V),,@)
GOALS := $(or $(MAKECMDGOALS),all)

.PHONY: all clean help setup

ifneq ($(filter setup clean,$(GOALS)),)

# These two change what detection finds, so the other goals wait, and get a make of their own.
LATER := $(filter-out setup clean,$(GOALS))
.PHONY: $(LATER) later

setup: $(filter clean,$(GOALS))
	$(Q)TOOL_CACHE='$(TOOL_CACHE)' AMREX_PREFIX='$(AMREX_PREFIX)' sh tests/setup.sh $(LATER)
clean:
	rm -rf $(BUILD)
ifneq ($(LATER),)
$(LATER): later
	@:
later: $(filter setup clean,$(GOALS))
	$(Q)set -e; for goal in $(LATER); do \
	    $(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) $$goal; done
endif

else ifeq ($(GOALS),help)

help:
	@sed -n '/^## Targets/,/^## Dependencies/{/^| `/p}' docs/building.md | tr -d '`' | \
	    awk -F' *[|] *' '{ printf "  %-26s %s\n", $$2, $$3 }'

else

include src/packaging/detect.mk
include src/packaging/core.mk
include $(sort $(wildcard src/*/build.mk src/*/*/build.mk))
include src/packaging/install.mk
include $(wildcard docs/examples/build.mk)
include tests/tests.mk
include $(sort $(wildcard tests/*/build.mk tests/*/*/build.mk))

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

endif
