# `make test`. Each folder's *_test.c files become one Check program, which can reach internals.
# tests/e2e uses an install, as a user would.

CHECK_CFLAGS := $(call pkg,--cflags,check)
CHECK_LIBS := $(call pkg,--libs,check)
PYTHON ?= python3

# The Node.js that support/npm.sh installs where the system's is missing or too old.
CACHED_NODE := $(wildcard $(TOOL_CACHE)/nodejs/alone)
export PATH := $(if $(CACHED_NODE),$(CACHED_NODE):)$(PATH)
HAVE_NODE := $(or $(CACHED_NODE),$(call have,node))

UNIT_FOLDERS := $(sort $(patsubst tests/%/,%,$(dir $(wildcard tests/*/*_test.c tests/*/*/*_test.c))))
TEST_FLAGS := -Itests $(CHECK_CFLAGS) $(JANSSON_CFLAGS) -Wno-conversion -Wno-pedantic -Wno-format-nonliteral
$(BUILD)/obj/tests/%.o: PART_FLAGS += $(TEST_FLAGS)

# A folder's other .c files are helpers for its tests. UNIT_LIBS adds what it alone needs.
define unit_program
$(BUILD)/tests/$(1): $(call objects,$(wildcard tests/$(1)/*.c tests/support/*.c)) \
    $(COMMAND_LIB) $(STATIC_LIB)
	$$(call announce,LD)
	$(Q)$$(CC) $$(CFLAGS) $$(LDFLAGS) $$(filter %.o,$$^) $$(filter %.a,$$^) $$(UNIT_LIBS) \
	    $(CHECK_LIBS) $(JANSSON_LIBS) $(CORE_LIBS) -o $$@

.PHONY: test-$(notdir $(1))
test-$(notdir $(1)): $(BUILD)/tests/$(1)
	$(Q)$$<
endef

.PHONY: test test-unit test-e2e
ifeq ($(CHECK_LIBS),)
test-unit:
	@echo 'Skipped the unit tests: Check was not found. `make setup` installs it.'
else
$(foreach folder,$(UNIT_FOLDERS),$(eval $(call unit_program,$(folder))))
# One at a time: some compare the clock with a known wait.
test-unit: $(UNIT_FOLDERS:%=$(BUILD)/tests/%)
	$(Q)set -e; for program in $^; do $$program; done
endif

# ONLY=test_NAME runs one file.
test-e2e: $(STAGED)
	$(Q)TINYPROF_STAGE='$(STAGE)' AMREX_PREFIX='$(AMREX_PREFIX)' TOOL_CACHE='$(TOOL_CACHE)' \
	    MAKEFLAGS= $(PYTHON) tests/e2e/run.py $(ONLY)

# Parts append to TEST_STEPS. The steps run in turn, so that none disturbs another's timing.
TEST_STEPS := test-unit test-e2e
test: all
	$(Q)set -e; for step in $(TEST_STEPS); do $(MAKE) $$step; done
