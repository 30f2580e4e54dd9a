# `make stress`: a fatal signal at a random moment in each of RUNS runs of several kinds.

RUNS ?= 1000

.PHONY: stress test-stress
TEST_ALL_STEPS += test-stress
test-stress: RUNS := 200
stress test-stress: $(STAGED)
	$(Q)$(E2E_ENV) PYTHONPATH=tests/e2e $(PYTHON) -B tests/stress/signals.py $(RUNS)
