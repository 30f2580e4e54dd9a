# What the heap's add-on adds to malloc's time and to a program's memory, beside heaptrack.

$(BUILD)/bench/heap-work: tests/bench/heap/work.c
	$(call announce,CC)
	$(Q)$(CC) -O2 -g -pthread $< -o $@

BENCH_STEPS += bench-heap
bench-heap: $(BUILD)/bench/heap-work $(STAGED)
	$(Q)$(PYTHON) tests/bench/heap/compare.py '$(STAGE)/bin/tinyprof' $<
