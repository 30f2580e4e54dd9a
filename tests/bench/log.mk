# Scanning a 1 GB log.

BENCH_STEPS += bench-log
bench-log: $(STAGED)
	$(Q)$(PYTHON) tests/bench/log_scan.py '$(STAGE)/bin/tinyprof' tests/fuzz/seeds/log/two-ranks.log
