# Timers and arenas beside the floor, raw jemalloc and AMReX. ONLY='timer churn' picks workloads.

OVERHEAD := $(BUILD)/bench/overhead
OVERHEAD_SOURCES := tests/bench/overhead
OVERHEAD_PROGRAMS := tinyprof tinyprof-openmp heat heat-disabled scale tiles

$(OVERHEAD)/tinyprof-openmp: VARIANT := -fopenmp -Wl,--no-as-needed
$(OVERHEAD)/tinyprof $(OVERHEAD)/tinyprof-openmp: $(OVERHEAD_SOURCES)/tinyprof.c \
    $(OVERHEAD_SOURCES)/workloads.h $(STAGED)
	$(call announce,CC)
	$(Q)$(CC) -O2 -g -pthread $(VARIANT) $< $(STAGED_FLAGS) -o $@

$(OVERHEAD)/scale $(OVERHEAD)/tiles: $(OVERHEAD)/%: $(OVERHEAD_SOURCES)/%.c $(STAGED)
	$(call announce,CC)
	$(Q)$(CC) -O2 -pthread $< $(STAGED_FLAGS) -o $@

# Both get the same alignment, or where the loops happen to lie would outweigh the timers.
$(OVERHEAD)/heat-disabled: VARIANT := -DTP_DISABLE
$(OVERHEAD)/heat $(OVERHEAD)/heat-disabled: docs/examples/heat.c $(STAGED)
	$(call announce,CC)
	$(Q)$(CC) -O2 -falign-functions=64 -falign-loops=64 $(VARIANT) $< $(STAGED_FLAGS) -lm -o $@

ifneq ($(JEMALLOC),0)
OVERHEAD_PROGRAMS += bare
$(OVERHEAD)/bare: $(OVERHEAD_SOURCES)/bare.c $(OVERHEAD_SOURCES)/workloads.h
	$(call announce,CC)
	$(Q)$(CC) -O2 -g -pthread -Isrc $< $(LDFLAGS) -L$(dir $(JEMALLOC_ARCHIVE)) -ljemalloc -o $@
endif

ifneq ($(HAVE_AMREX),)
OVERHEAD_PROGRAMS += amrex
$(BUILD)/lint/$(OVERHEAD_SOURCES)/amrex.cpp.ok: LINT_FLAGS += $(AMREX_FLAGS)
$(OVERHEAD)/amrex: $(OVERHEAD_SOURCES)/amrex.cpp $(OVERHEAD_SOURCES)/workloads.h
	$(call announce,CXX)
	$(Q)$(CXX) -O2 $(AMREX_FLAGS) $< $(AMREX_LIBS) -o $@
else
LINT_SKIP += $(OVERHEAD_SOURCES)/amrex.cpp
endif

BENCH_STEPS += bench-overhead bench-instructions
bench-overhead: $(OVERHEAD_PROGRAMS:%=$(OVERHEAD)/%)
	$(Q)$(PYTHON) $(OVERHEAD_SOURCES)/compare.py $(OVERHEAD) $(ONLY)

bench-instructions: $(OVERHEAD)/pairs $(OVERHEAD)/pairs-openmp $(OVERHEAD)/pairs-disabled
	$(Q)$(PYTHON) $(OVERHEAD_SOURCES)/instructions.py $(OVERHEAD)

$(OVERHEAD)/pairs-openmp: VARIANT := -fopenmp
$(OVERHEAD)/pairs-disabled: VARIANT := -DTP_DISABLE
$(OVERHEAD)/pairs $(OVERHEAD)/pairs-openmp $(OVERHEAD)/pairs-disabled: $(OVERHEAD_SOURCES)/pairs.c $(STAGED)
	$(call announce,CC)
	$(Q)$(CC) -O2 $(VARIANT) $< $(STAGED_FLAGS) -o $@
