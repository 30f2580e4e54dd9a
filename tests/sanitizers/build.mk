# The unit tests again, in builds of their own: under sanitizers, and without jemalloc.

JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc))

# $(call sanitized,NAME,SANITIZERS,FOLDERS)
define sanitized
@echo 'Unit tests with -fsanitize=$(2)'
+$(Q)set -e; if [ -z '$(and $(CHECK_LIBS),$(call links,stdio.h,puts(""),-fsanitize=$(2)))' ]; then \
    echo 'Skipped: Check or the sanitizer was not found.'; exit; fi; \
$(MAKE) $(JOBS) BUILD=$(BUILD)/$(1) CPPFLAGS='$(CPPFLAGS) -DTESTS_SANITIZED -DTESTS_UNDER_$(1)' \
    CFLAGS='-O1 -g -fno-omit-frame-pointer -fsanitize=$(2) -fno-sanitize-recover=all' \
    $(3:%=$(BUILD)/$(1)/tests/%) >/dev/null; \
for folder in $(3); do $(BUILD)/$(1)/tests/$$folder; done
endef

.PHONY: test-asan test-tsan test-no-jemalloc
TEST_STEPS += test-asan test-tsan test-no-jemalloc

test-asan:
	$(call sanitized,asan,address$(COMMA)undefined,$(UNIT_FOLDERS))

test-tsan: export TESTS_SPAWN := 1
test-tsan: export TSAN_OPTIONS := detect_deadlocks=0 atexit_sleep_ms=0 halt_on_error=1 \
    suppressions=$(CURDIR)/tests/sanitizers/tsan.supp
test-tsan:
	$(call sanitized,tsan,thread,$(filter $(addprefix core/,arena params hooks run settings timer timeline),$(UNIT_FOLDERS)))

test-no-jemalloc:
	@echo 'Unit tests and the example with JEMALLOC=0'
	$(Q)$(MAKE) $(JOBS) BUILD=$(BUILD)/no-jemalloc JEMALLOC=0 $(if $(CHECK_LIBS),test-arena) run \
	    ARGS='heat.n_cell=32 tiny_profiler.output_file=/dev/null'

COMMA := ,
