# A timer that is recorded in a timeline, beside one that is not.

$(BUILD)/bench/trace: tests/bench/trace.c $(STAGED)
	$(call announce,CC)
	$(Q)$(CC) -O2 -g $< $(STAGED_FLAGS) -o $@

BENCH_STEPS += bench-trace
bench-trace: $(BUILD)/bench/trace
	$(Q)TINYPROF_PARAMS=tiny_profiler.max_overhead=0 $<
