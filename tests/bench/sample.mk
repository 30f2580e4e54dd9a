# What sampling adds to a program's CPU time.

$(BUILD)/bench/sample-work: tests/bench/sample/work.c
	$(call announce,CC)
	$(Q)$(CC) -O2 -g -pthread $< -o $@

BENCH_STEPS += bench-sample
bench-sample: $(BUILD)/bench/sample-work $(STAGED)
	$(Q)$(PYTHON) tests/bench/sample/compare.py '$(STAGE)/bin/tinyprof' $<
