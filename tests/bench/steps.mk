# What recording a series adds to a program's steps.

$(BUILD)/bench/steps: $(call objects,tests/bench/steps.c) $(STATIC_LIB)
	$(call announce,LD)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(CORE_LIBS) -o $@

BENCH_STEPS += bench-steps
bench-steps: $(BUILD)/bench/steps
	$(Q)$<
