# OpenMP's regions and barriers, with the add-on and without.

$(BUILD)/bench/openmp-%: tests/bench/openmp/regions.c $(STAGED)
	$(call announce,CC)
	$(Q)$* -O2 -g -fopenmp $< $(STAGED_FLAGS) -o $@

BENCH_STEPS += bench-openmp
bench-openmp: $(BUILD)/bench/openmp-gcc $(if $(call have,clang),$(BUILD)/bench/openmp-clang)
	$(Q)$(PYTHON) tests/bench/openmp/compare.py $(STAGE)/lib/libtinyprof-openmp.so $^
