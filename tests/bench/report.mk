# `tinyprof report` on a large profile, beside jansson alone.

ifneq ($(HAVE_JANSSON),)
$(BUILD)/bench/report: $(call objects,tests/bench/report.c) $(STATIC_LIB)
	$(call announce,LD)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(JANSSON_LIBS) $(CORE_LIBS) -o $@

bench-report: $(BUILD)/bench/report $(COMMAND)
	$(Q)$< $(COMMAND) $(BUILD)/bench/report-profile.json
else
bench-report:
	@$(call skip,the benchmark of reports needs jansson)
endif
BENCH_STEPS += bench-report
