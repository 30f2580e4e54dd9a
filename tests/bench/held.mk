# Time and held bytes while blocks grow, shrink and regrid, beside AMReX's CArena and glibc.
# ONLY='regrid shrink' picks workloads.

HELD := $(BUILD)/bench/held
HELD_SOURCES := tests/bench/held
HELD_PROGRAMS := tinyprof glibc

$(HELD)/tinyprof: $(HELD_SOURCES)/tinyprof.c $(HELD_SOURCES)/workloads.h $(STAGED)
	$(call announce,CC)
	$(Q)$(CC) -O2 -g $< $(STAGED_FLAGS) -o $@

$(HELD)/glibc: $(HELD_SOURCES)/glibc.c $(HELD_SOURCES)/workloads.h
	$(call announce,CC)
	$(Q)$(CC) -O2 -g $< -o $@

ifneq ($(HAVE_AMREX),)
HELD_PROGRAMS += amrex
$(BUILD)/lint/$(HELD_SOURCES)/amrex.cpp.ok: LINT_FLAGS += $(AMREX_FLAGS)
$(HELD)/amrex: $(HELD_SOURCES)/amrex.cpp $(HELD_SOURCES)/workloads.h
	$(call announce,CXX)
	$(Q)$(CXX) -O2 $(AMREX_FLAGS) $< $(AMREX_LIBS) -o $@
else
LINT_SKIP += $(HELD_SOURCES)/amrex.cpp
endif

BENCH_STEPS += bench-held
bench-held: $(HELD_PROGRAMS:%=$(HELD)/%)
	$(Q)$(PYTHON) $(HELD_SOURCES)/compare.py $(HELD) $(ONLY)
