# The MPI example, and the MPI tests on a second MPI. tests/e2e/mpi_support.py runs the jobs.

MPI_PROGRAMS := docs/examples/halo.c $(wildcard tests/e2e/programs/mpi_*.c tests/bench/mpi_calls.c)

E2E_ENV += MPICC='$(MPICC)'

ifeq ($(HAVE_MPI),)
LINT_SKIP += $(MPI_PROGRAMS)
else
$(MPI_PROGRAMS:%=$(BUILD)/lint/%.ok): LINT_FLAGS += $(MPI_CFLAGS)

MPIRUN ?= $(subst mpicc,mpirun,$(MPICC)) -n 2

$(BUILD)/bin/halo: docs/examples/halo.c $(MPI_LIB)
	$(call announce,CC)
	$(Q)$(MPI_CC) -std=c11 -Iinclude $(MPI_CFLAGS) $(CPPFLAGS) $(CFLAGS) $< $(LDFLAGS) -L$(BUILD)/lib \
	    -Wl,-rpath,'$$ORIGIN/../lib' -ltinyprof-mpi -ltinyprof $(MPI_LIBS) -o $@

.PHONY: run-mpi
run-mpi: $(BUILD)/bin/halo
	$(MPIRUN) $< params/halo.inputs $(ARGS)
endif

# Debian's name for MPICH's wrapper, where Open MPI is the default.
MPICH_CC ?= mpicc.mpich
TEST_ALL_STEPS += test-mpich
.PHONY: test-mpich
test-mpich:
ifeq ($(and $(call have,$(MPICH_CC)),$(filter-out $(MPICH_CC),$(MPICC))),)
	@$(call skip,the tests on a second MPI need $(MPICH_CC) beside another MPICC)
else
	$(Q)$(MAKE) BUILD=$(BUILD)/mpich MPICC=$(MPICH_CC) test-e2e \
	    ONLY='test_release.MpiInterface $(basename $(notdir $(wildcard tests/e2e/test_mpi*.py)))'
endif
