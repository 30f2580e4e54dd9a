# `make bench`. Each .mk file here appends its targets to BENCH_STEPS. They run one at a time.

BENCH_STEPS :=
include $(filter-out %/build.mk,$(sort $(wildcard tests/bench/*.mk)))

.PHONY: bench $(BENCH_STEPS)
bench: $(STAGED)
	$(Q)set -e; for step in $(BENCH_STEPS); do $(MAKE) $$step; done
