# Loading parameters beside AMReX's ParmParse, and how time and memory grow.

PARAMS_BENCH := $(BUILD)/bench/params
PARAMS_PROGRAMS := $(PARAMS_BENCH)/tinyprof

$(PARAMS_BENCH)/tinyprof: tests/bench/params/tinyprof.c $(STAGED)
	$(call announce,CC)
	$(Q)$(CC) -O2 -D_GNU_SOURCE $< -o $@ \
	    $$(PKG_CONFIG_PATH='$(STAGE)/lib/pkgconfig' $(PKG_CONFIG) --cflags --libs tinyprof)

ifneq ($(HAVE_AMREX),)
PARAMS_PROGRAMS += $(PARAMS_BENCH)/amrex
$(BUILD)/lint/tests/bench/params/amrex.cpp.ok: LINT_FLAGS += $(AMREX_FLAGS)
$(PARAMS_BENCH)/amrex: tests/bench/params/amrex.cpp
	$(call announce,CXX)
	$(Q)$(CXX) -O2 $(AMREX_FLAGS) $< $(AMREX_LIBS) -o $@
else
LINT_SKIP += tests/bench/params/amrex.cpp
endif

BENCH_STEPS += bench-params
bench-params: $(PARAMS_PROGRAMS)
	$(Q)$(PYTHON) tests/bench/params/compare.py $^
