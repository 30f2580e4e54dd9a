# A real program, WarpX, under `tinyprof run`: against its profiler off, and against AMReX's own.

WARPX := $(wildcard $(TOOL_CACHE)/warpx/bin/warpx.2d)

BENCH_STEPS += bench-warpx
bench-warpx: $(STAGED)
ifeq ($(WARPX),)
	@$(call skip,the benchmark of a real program needs WarpX: `make setup bench`)
else
	$(Q)$(PYTHON) tests/bench/warpx/compare.py '$(STAGE)/bin/tinyprof' '$(WARPX)'
endif
