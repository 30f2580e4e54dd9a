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

$(BUILD)/bin/%_fuzz: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(COMMAND_LIB) $(STATIC_LIB)
	$(call announce,LD)
	$(Q)$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(JANSSON_LIBS) $(CORE_LIBS) -o $@

# Each runs in a folder of its own, since an input can name files.
define run_fuzzer
$(Q)mkdir -p '$(FUZZ_BUILD)/corpus/$(1)' '$(FUZZ_BUILD)/work/$(1)' && cd '$(FUZZ_BUILD)/work/$(1)' && \
    '$(FUZZ_BUILD)/bin/$(1)_fuzz' -max_total_time=$(FUZZ_SECONDS) -timeout=20 -close_fd_mask=3 \
    -verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix='$(FUZZ_BUILD)/$(1)-' \
    $(addprefix -dict=,$(abspath $(wildcard tests/fuzz/$(1).dict))) \
    '$(FUZZ_BUILD)/corpus/$(1)' $(abspath $(wildcard tests/fuzz/seeds/$(1)))$(newline)
endef

.PHONY: fuzz
fuzz:
	$(if $(filter-out $(FUZZ_NAMES),$(FUZZ_CHOSEN)),$(error ONLY must be one of: $(FUZZ_NAMES)))
	$(if $(call have,$(FUZZ_CC)),,$(error make fuzz needs clang and libFuzzer. `make setup` installs them))
	$(Q)$(MAKE) BUILD='$(FUZZ_BUILD)' CC='$(FUZZ_CC)' CFLAGS='$(FUZZ_CFLAGS)' JEMALLOC=0 \
	    $(FUZZ_CHOSEN:%='$(FUZZ_BUILD)/bin/%_fuzz')
	$(foreach name,$(FUZZ_CHOSEN),$(call run_fuzzer,$(name)))
