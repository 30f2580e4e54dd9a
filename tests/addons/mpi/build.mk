# The MPI example, and the MPI tests on other MPIs. tests/e2e/mpi_support.py runs the jobs.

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
WRAPPER.mpich = $(MPICH_CC)
WRAPPER.openmpi5 = $(TOOL_CACHE)/openmpi5/bin/mpicc
WRAPPER.mpich5 = $(TOOL_CACHE)/mpich5/bin/mpicc
WRAPPER.mpi-abi = $(TOOL_CACHE)/mpich5/bin/mpicc_abi
MPI_STEPS := test-mpich test-openmpi5 test-mpich5 test-mpi-abi
MPI_TESTS := test_release.MpiInterface test_dispatch.EachMpi \
    $(basename $(notdir $(wildcard tests/e2e/test_mpi*.py)))
OTHER_MPI = BUILD=$(BUILD)/$* MPICC=$(WRAPPER.$*) MPICC_OTHERS=

# Each step builds for one MPI alone, from this build's other objects. They are copied once the
# configuration is written, and so count as up to date.
TEST_ALL_STEPS += $(MPI_STEPS)
.PHONY: $(MPI_STEPS)
$(MPI_STEPS): test-%:
	$(Q)set -e; if [ -z '$(call have,$(WRAPPER.$*))' ] || [ '$(WRAPPER.$*)' = '$(MPICC)' ]; then \
	    $(call skip,$@ needs $(WRAPPER.$*) beside another MPICC); exit; fi; \
	$(MAKE) all; $(MAKE) $(OTHER_MPI) $(BUILD)/$*/config.txt; \
	(cd $(BUILD) && find obj/src obj/no-jemalloc/src -name '*.o' ! -path '*/addons/*' | \
	    xargs cp --parents -t $*); \
	$(MAKE) $(OTHER_MPI) test-e2e ONLY='$(or $(ONLY),$(MPI_TESTS))'
