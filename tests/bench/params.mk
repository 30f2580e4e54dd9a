# Loading parameters beside AMReX's ParmParse, and how time and memory grow.

PARAMS_BENCH := $(BUILD)/bench/params
PARAMS_PROGRAMS := $(PARAMS_BENCH)/tinyprof

$(PARAMS_BENCH)/tinyprof: tests/bench/params/tinyprof.c $(STAGED)
	$(call announce,CC)
	$(Q)$(CC) -O2 -D_GNU_SOURCE $< -o $@ \
	    $$(PKG_CONFIG_PATH='$(STAGE)/lib/pkgconfig' $(PKG_CONFIG) --cflags --libs tinyprof)

ifneq ($(wildcard $(AMREX_PREFIX)/include/AMReX.H),)
PARAMS_PROGRAMS += $(PARAMS_BENCH)/amrex
PARAMS_AMREX_FLAGS := -std=c++20 -fopenmp -DAMREX_SPACEDIM=3 -isystem $(AMREX_PREFIX)/include
$(BUILD)/lint/tests/bench/params/amrex.cpp.ok: LINT_FLAGS += $(PARAMS_AMREX_FLAGS)
$(PARAMS_BENCH)/amrex: tests/bench/params/amrex.cpp
	$(call announce,CXX)
	$(Q)$(CXX) -O2 $(PARAMS_AMREX_FLAGS) $< -L$(AMREX_PREFIX)/lib -Wl,-rpath,$(AMREX_PREFIX)/lib \
	    -lamrex_3d -o $@
else
LINT_SKIP += tests/bench/params/amrex.cpp
endif

BENCH_STEPS += bench-params
bench-params: $(PARAMS_PROGRAMS)
	$(Q)$(PYTHON) tests/bench/params/compare.py $^
