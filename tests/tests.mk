# `make test` and `make test-all`. Each folder's *_test.c files become one Check program, which can
# reach internals. tests/e2e uses an install, as a user would.

CHECK_CFLAGS := $(call pkg,--cflags,check)
CHECK_LIBS := $(call pkg,--libs,check)
PYTHON ?= python3
RUN_TESTS := MAKEFLAGS= $(PYTHON) tests/run.py

# $(call skip,REASON) is a command, which fails under CI. REASON has no comma or single quote.
skip = sh tests/support/skip.sh '$(strip $(1))'

# The Node.js that support/npm.sh installs where the system's is missing or too old.
CACHED_NODE := $(wildcard $(TOOL_CACHE)/nodejs/alone)
export PATH := $(if $(CACHED_NODE),$(CACHED_NODE):)$(PATH)
HAVE_NODE := $(or $(CACHED_NODE),$(call have,node))

HAVE_AMREX := $(wildcard $(AMREX_PREFIX)/include/AMReX.H)
AMREX_FLAGS := -std=c++20 -fopenmp -DAMREX_SPACEDIM=3 -isystem $(AMREX_PREFIX)/include
AMREX_LIBS := -L$(AMREX_PREFIX)/lib -Wl,-rpath,$(AMREX_PREFIX)/lib -lamrex_3d

# Tests and linters use every core unless -j says otherwise, and do not list the files as they go.
ifeq ($(words $(GOALS)) $(filter-out test% lint% fuzz% stress,$(GOALS)),1 )
MAKEFLAGS += $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))
announce = @mkdir -p $(@D)
endif

UNIT_FOLDERS := $(sort $(patsubst tests/%/,%,$(dir $(wildcard tests/*/*_test.c tests/*/*/*_test.c))))
UNIT_TARGETS := $(sort $(addprefix test-,$(notdir $(UNIT_FOLDERS))))
TEST_FLAGS := -Itests $(CHECK_CFLAGS) $(JANSSON_CFLAGS) -Wno-conversion -Wno-pedantic -Wno-format-nonliteral \
    -DTP_PRIVATE_TEST_COUNTER=tests_counter
$(BUILD)/obj/tests/%.o: PART_FLAGS += $(TEST_FLAGS)

# A folder's other .c files are helpers for its tests. UNIT_LIBS adds what it alone needs.
define unit_program
$(BUILD)/tests/$(1): $(call objects,$(wildcard tests/$(1)/*.c tests/support/*.c)) \
    $(COMMAND_LIB) $(STATIC_LIB)
	$$(call announce,LD)
	$(Q)$$(CC) $$(CFLAGS) $$(LDFLAGS) $$(filter %.o,$$^) $$(filter %.a,$$^) $$(UNIT_LIBS) \
	    $(CHECK_LIBS) $(JANSSON_LIBS) $(CORE_LIBS) -o $$@

test test-unit test-$(notdir $(1)): $(BUILD)/tests/$(1)
endef
$(foreach folder,$(if $(CHECK_LIBS),$(UNIT_FOLDERS)),$(eval $(call unit_program,$(folder))))

# These two are commands for tests/run.py. ONLY='test_NAME...' picks end-to-end files or classes.
UNIT_JOBS = $(or $(foreach program,$(filter $(BUILD)/tests/%,$^),'$(EMULATOR) $(program)'),\
    "$(call skip,the unit tests need Check)")
E2E_JOBS = $(foreach name,$(or $(ONLY),$(E2E_FILES)),'$(PYTHON) tests/e2e/run.py $(TIER) $(name)')
E2E_FILES := $(basename $(notdir $(sort $(wildcard tests/e2e/test_*.py))))
E2E_ENV = TINYPROF_STAGE='$(STAGE)' AMREX_PREFIX='$(AMREX_PREFIX)' TOOL_CACHE='$(TOOL_CACHE)'

.PHONY: test test-unit $(UNIT_TARGETS) test-e2e test-heavy test-all
test: TIER := quick
test: all $(STAGED)
	$(Q)$(E2E_ENV) $(RUN_TESTS) $(E2E_JOBS) $(UNIT_JOBS)

test-unit $(UNIT_TARGETS):
	$(Q)$(RUN_TESTS) $(UNIT_JOBS)

test-e2e: TIER := all
test-heavy: TIER := heavy
test-e2e test-heavy: $(STAGED)
	$(Q)$(E2E_ENV) $(RUN_TESTS) $(E2E_JOBS)

# Parts append to TEST_ALL_STEPS. Each step runs even if an earlier one failed.
TEST_ALL_STEPS := test test-heavy
test-all:
	$(Q)failed=; for step in $(filter-out $(EXCEPT),$(TEST_ALL_STEPS)); do \
	    echo "== make $$step"; $(MAKE) $$step || failed="$$failed $$step"; done; \
	if [ -n "$$failed" ]; then echo "== These steps failed:$$failed"; exit 1; fi; \
	echo '== No step failed.'
