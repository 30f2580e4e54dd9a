# `make lint`. FILES='a.c b.h' limits the C and C++ checks to those files.

CLANG ?= clang
tracked = $(shell find src include tests docs -name node_modules -prune -o -type f \
    \( $(foreach ending,$(1),-name '*.$(ending)' -o) -false \) -print)
FILES ?= $(call tracked,c h cpp hpp)
LINT_FILES := $(FILES)

# A part adds flags for its own files:  $(BUILD)/lint/src/PART/%: LINT_FLAGS += ...
# It adds files that cannot be compiled here to LINT_SKIP, and other linters to lint's prerequisites.
LINT_FLAGS = $(TP_CPPFLAGS) $(CPPFLAGS) $(JANSSON_CFLAGS)
$(BUILD)/lint/tests/%: LINT_FLAGS += -Itests $(CHECK_CFLAGS) -fopenmp
$(BUILD)/lint/docs/%: LINT_FLAGS += -fopenmp
LINT_INPUTS := .clang-tidy $(CONFIG) $(call tracked,h hpp)

$(BUILD)/lint/%.c.ok: %.c $(LINT_INPUTS)
	$(call announce,LINT)
	$(Q)clang-tidy --quiet $< -- -std=c11 $(LINT_FLAGS) 2>/dev/null
	$(Q)$(if $(filter tests/%,$<),true,for compiler in gcc $(CLANG); do \
	    $$compiler -std=c11 -O2 $(LINT_FLAGS) $(WARNINGS) -Werror -S $< -o /dev/null || exit; done)
	@touch $@

$(BUILD)/lint/%.cpp.ok: %.cpp $(LINT_INPUTS)
	$(call announce,LINT)
	$(Q)clang-tidy --quiet $< -- -std=c++17 $(LINT_FLAGS) 2>/dev/null
	@touch $@

# Debian's Python, which has the libclang module.
CLANG_PYTHON ?= /usr/bin/python3
$(BUILD)/lint/%.facts: % tests/lint/facts.py $(LINT_INPUTS)
	@mkdir -p $(@D)
	$(Q)$(CLANG_PYTHON) tests/lint/facts.py $< $(if $(filter %.c,$<),-std=c11,-std=c++17) \
	    $(LINT_FLAGS) >$@

.PHONY: lint lint-c lint-structure lint-scripts format
lint: lint-c lint-scripts

STRUCTURE_FACTS = $(patsubst %,$(BUILD)/lint/%.facts,include/tinyprof.hpp \
    $(filter-out $(LINT_SKIP),$(filter src/%,$(call tracked,c cpp))))
lint-structure:
	$(Q)$(MAKE) -s $(CONFIG) $(STRUCTURE_FACTS)
	$(Q)$(PYTHON) tests/lint/structure.py $(STRUCTURE_FACTS)

# A make of its own, because LINT_SKIP is complete only when every part has been read.
lint-c:
	$(Q)clang-format --dry-run --Werror $(LINT_FILES)
	$(if $(LINT_SKIP),@echo 'Skipped clang-tidy for want of their headers: $(LINT_SKIP)')
	$(Q)$(MAKE) $(CONFIG) \
	    $(patsubst %,$(BUILD)/lint/%.ok,$(filter-out $(LINT_SKIP),$(filter %.c %.cpp,$(LINT_FILES))))

lint-scripts:
	$(Q)flake8
	$(Q)shellcheck .ci/run $(call tracked,sh)

format:
	$(Q)clang-format -i $(LINT_FILES)
