# The unit tests again, under sanitizers. TPI_CHECKED turns the library's own assertions on.

# $(call sanitized,NAME,SANITIZERS,FOLDERS)
sanitized = $(if $(call links,stdio.h,puts(""),-fsanitize=$(2)), \
    $(MAKE) BUILD=$(BUILD)/$(1) UNIT_FOLDERS='$(3)' test-unit \
        CPPFLAGS='$(CPPFLAGS) -DTPI_CHECKED -DTESTS_SANITIZED -DTESTS_UNDER_$(1)' \
        CFLAGS='-O1 -g -fno-omit-frame-pointer -fsanitize=$(2) -fno-sanitize-recover=all', \
    $(call skip,$(CC) cannot link with -fsanitize=$(2)))

.PHONY: test-asan test-tsan
TEST_ALL_STEPS += test-asan test-tsan

ASAN_AND_UBSAN := address,undefined
test-asan:
	+$(Q)$(call sanitized,asan,$(ASAN_AND_UBSAN),$(UNIT_FOLDERS))

THREADED_FOLDERS := base $(addprefix core/,arena hooks params run series settings signals timeline timer)
test-tsan: export TESTS_SPAWN := 1
test-tsan: export TSAN_OPTIONS := detect_deadlocks=0 atexit_sleep_ms=0 halt_on_error=1 \
    suppressions=$(CURDIR)/tests/sanitizers/tsan.supp
test-tsan:
	+$(Q)$(call sanitized,tsan,thread,$(filter $(THREADED_FOLDERS),$(UNIT_FOLDERS)))
