# The cost that the profiler states, beside the measured one. ONLY='timer halo' picks workloads.

COST := $(BUILD)/bench/cost
COST_SOURCES := tests/bench/cost

$(COST)/serial: $(COST_SOURCES)/workloads.c $(STAGED)
	$(call announce,CC)
	$(Q)$(CC) -O2 -g $< $(STAGED_FLAGS) -o $@

$(COST)/mpi: $(COST_SOURCES)/workloads.c $(STAGED)
	$(call announce,CC)
	$(Q)$(MPICC) -O2 -g -DWITH_MPI $< \
	    $$(PKG_CONFIG_PATH='$(STAGE)/lib/pkgconfig' $(PKG_CONFIG) --cflags --libs tinyprof-mpi) -o $@

BENCH_STEPS += bench-cost
bench-cost: $(COST)/serial $(if $(HAVE_MPI),$(COST)/mpi)
	$(Q)$(PYTHON) $(COST_SOURCES)/compare.py $(COST) $(ONLY)
