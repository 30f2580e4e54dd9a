# `make fuzz [ONLY=NAME] [SECONDS=n]` runs each tests/fuzz/NAME_fuzz.c under libFuzzer, ASan and
# UBSan. Seeds go in tests/fuzz/seeds/NAME, and tokens in tests/fuzz/NAME.dict; both are optional.
# What a run learns, and any input that fails, is kept in $(BUILD)/fuzz.

FUZZ_CC ?= clang
FUZZ_NAMES := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_CHOSEN = $(or $(ONLY),$(FUZZ_NAMES))
FUZZ_BUILD := $(abspath $(BUILD))/fuzz
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
# Some shells keep a SECONDS of their own, so only make's command line counts.
FUZZ_SECONDS := $(if $(filter command line,$(origin SECONDS)),$(SECONDS),60)

$(BUILD)/obj/tests/fuzz/profile_fuzz.o: PART_FLAGS += $(JANSSON_CFLAGS)
$(BUILD)/bin/%_fuzz: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(COMMAND_LIB) $(STATIC_LIB)
	$(call announce,LD)
	$(Q)$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(JANSSON_LIBS) $(CORE_LIBS) -o $@

.PHONY: fuzzers fuzz test-fuzz
fuzzers:
	$(if $(filter-out $(FUZZ_NAMES),$(FUZZ_CHOSEN)),$(error ONLY must be one of: $(FUZZ_NAMES)))
	$(if $(call have,$(FUZZ_CC)),,$(error make fuzz needs clang and libFuzzer. `make setup` installs them))
	$(Q)$(MAKE) BUILD='$(FUZZ_BUILD)' CC='$(FUZZ_CC)' CFLAGS='$(FUZZ_CFLAGS)' JEMALLOC=0 \
	    CPPFLAGS='$(CPPFLAGS) -DTPI_CHECKED' fuzz-programs

.PHONY: fuzz-programs
fuzz-programs: $(FUZZ_CHOSEN:%=$(BUILD)/bin/%_fuzz)

fuzz: fuzzers
	$(Q)set -e; for name in $(FUZZ_CHOSEN); do \
	    sh tests/fuzz/fuzz.sh '$(FUZZ_BUILD)' corpus -max_total_time=$(FUZZ_SECONDS) $$name; done

# A fixed seed and number of inputs, and nothing from earlier runs, so that each run is much the same.
TEST_ALL_STEPS += test-fuzz
ifeq ($(call have,$(FUZZ_CC)),)
test-fuzz:
	@$(call skip,the fuzzers need $(FUZZ_CC))
else
test-fuzz: fuzzers
	$(Q)rm -rf '$(FUZZ_BUILD)/short-corpus'
	$(Q)$(RUN_TESTS) $(foreach name,$(FUZZ_CHOSEN), \
	    "sh tests/fuzz/fuzz.sh '$(FUZZ_BUILD)' short-corpus '-seed=1 -runs=5000' $(name)")
endif
