# Real programs under `tinyprof run`, with every add-on and with --light, against themselves alone.

WARPX := $(wildcard $(TOOL_CACHE)/warpx/bin/warpx.2d)

BENCH_STEPS += bench-warpx bench-lammps
bench-warpx: $(STAGED)
ifeq ($(WARPX),)
	@$(call skip,the benchmark of a real program needs WarpX: `make setup bench`)
else
	$(Q)$(PYTHON) -B tests/bench/real/warpx.py '$(STAGE)/bin/tinyprof' '$(WARPX)'
endif

bench-lammps: $(STAGED)
ifeq ($(shell command -v lmp),)
	@$(call skip,the benchmark of a real program needs LAMMPS: `make setup bench`)
else
	$(Q)$(PYTHON) -B tests/bench/real/lammps.py '$(STAGE)/bin/tinyprof'
endif
