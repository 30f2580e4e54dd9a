# Timers and arenas beside the floor, raw jemalloc and AMReX. ONLY='timer churn' picks workloads.

OVERHEAD := $(BUILD)/bench/overhead
OVERHEAD_SOURCES := tests/bench/overhead
OVERHEAD_PROGRAMS := tinyprof tinyprof-openmp heat heat-disabled scale

$(OVERHEAD)/tinyprof-openmp: VARIANT := -fopenmp -Wl,--no-as-needed
$(OVERHEAD)/tinyprof $(OVERHEAD)/tinyprof-openmp: $(OVERHEAD_SOURCES)/tinyprof.c \
    $(OVERHEAD_SOURCES)/workloads.h $(STAGED)
	$(call announce,CC)
	$(Q)$(CC) -O2 -g -pthread $(VARIANT) $< $(STAGED_FLAGS) -o $@

$(OVERHEAD)/scale: $(OVERHEAD_SOURCES)/scale.c $(STAGED)
	$(call announce,CC)
	$(Q)$(CC) -O2 $< $(STAGED_FLAGS) -o $@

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

ifneq ($(wildcard $(AMREX_PREFIX)/include/AMReX.H),)
OVERHEAD_PROGRAMS += amrex
OVERHEAD_AMREX_FLAGS := -std=c++20 -fopenmp -DAMREX_SPACEDIM=3 -isystem $(AMREX_PREFIX)/include
$(BUILD)/lint/$(OVERHEAD_SOURCES)/amrex.cpp.ok: LINT_FLAGS += $(OVERHEAD_AMREX_FLAGS)
$(OVERHEAD)/amrex: $(OVERHEAD_SOURCES)/amrex.cpp $(OVERHEAD_SOURCES)/workloads.h
	$(call announce,CXX)
	$(Q)$(CXX) -O2 $(OVERHEAD_AMREX_FLAGS) $< -L$(AMREX_PREFIX)/lib \
	    -Wl,-rpath,$(AMREX_PREFIX)/lib -lamrex_3d -o $@
else
LINT_SKIP += $(OVERHEAD_SOURCES)/amrex.cpp
endif

BENCH_STEPS += bench-overhead
bench-overhead: $(OVERHEAD_PROGRAMS:%=$(OVERHEAD)/%)
	$(Q)$(PYTHON) $(OVERHEAD_SOURCES)/compare.py $(OVERHEAD) $(ONLY)
