# Merging a large job, and the cost of a wrapped MPI call.

$(BUILD)/bench/mpi_merge: $(call objects,tests/bench/mpi_merge.c) $(STATIC_LIB)
	$(call announce,LD)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(CORE_LIBS) -o $@

BENCH_STEPS += bench-mpi-merge bench-mpi-calls
bench-mpi-merge: $(BUILD)/bench/mpi_merge
	$(Q)$<

ifeq ($(HAVE_MPI),)
bench-mpi-calls:
	@$(call skip,the benchmark of the MPI wrappers needs MPI)
else
$(BUILD)/bench/mpi_calls: tests/bench/mpi_calls.c $(STAGED)
	$(call announce,CC)
	$(Q)$(MPICC) -O2 -g -D_GNU_SOURCE -Isrc $< \
	    $$(PKG_CONFIG_PATH='$(STAGE)/lib/pkgconfig' $(PKG_CONFIG) --cflags --libs tinyprof-mpi) -o $@

# One process, with no launcher and no network.
bench-mpi-calls: $(BUILD)/bench/mpi_calls
	$(Q)set -e; for level in single multiple; do OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 \
	    OMPI_MCA_btl=self UCX_TLS=self $< tiny_profiler.output_file=/dev/null -- $$level; done
endif
