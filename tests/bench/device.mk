# What synchronizing a sample of the steps costs, on the tests' asynchronous queue.

$(BUILD)/bench/device: tests/bench/device.c tests/e2e/programs/device_queue.h $(STAGED)
	$(call announce,CC)
	$(Q)$(CC) -O2 -g -pthread -Itests $< $(STAGED_FLAGS) -o $@

BENCH_STEPS += bench-device
bench-device: $(BUILD)/bench/device
	$(Q)$<
