# `make stress`: a fatal signal at a random moment in each of RUNS threaded runs.

RUNS ?= 1000

$(BUILD)/stress/endings: tests/e2e/programs/endings.c $(STAGED)
	$(call announce,CC)
	$(Q)$(CC) -O2 -g -pthread $< $(STAGED_FLAGS) -lm -o $@

.PHONY: stress test-stress
TEST_ALL_STEPS += test-stress
test-stress: RUNS := 200
stress test-stress: $(BUILD)/stress/endings
	$(Q)$(PYTHON) tests/stress/signals.py $< $(RUNS)
