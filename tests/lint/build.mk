# `make lint`. FILES='a.c b.h' limits the C and C++ checks to those files.

CLANG ?= clang
tracked = $(shell find src include tests docs -name node_modules -prune -o -type f \
    \( $(foreach ending,$(1),-name '*.$(ending)' -o) -false \) -print)
FILES ?= $(call tracked,c h cpp hpp cu)
LINT_FILES := $(FILES)

# A part adds flags for its own files:  $(BUILD)/lint/src/PART/%: LINT_FLAGS += ...
# It adds files that cannot be compiled here to LINT_SKIP, and other linters to lint's prerequisites.
LINT_FLAGS = $(TP_CPPFLAGS) $(CPPFLAGS) $(JANSSON_CFLAGS)
$(BUILD)/lint/tests/%: LINT_FLAGS += -Itests $(CHECK_CFLAGS) -fopenmp
$(BUILD)/lint/docs/%: LINT_FLAGS += -fopenmp
LINT_INPUTS := .clang-tidy $(CONFIG) $(call tracked,h hpp)

$(BUILD)/lint/%.c.ok: %.c $(LINT_INPUTS)
	$(call announce,LINT)
	$(Q)clang-tidy --quiet $< -- -std=c11 -Werror=implicit $(LINT_FLAGS) 2>/dev/null
	$(Q)$(if $(filter tests/%,$<),true,for compiler in gcc $(CLANG); do \
	    $$compiler -std=c11 -O2 $(LINT_FLAGS) $(WARNINGS) -Werror -S $< -o /dev/null || exit; done)
	@touch $@

# $(call compile_cxx,FLAGS) has both compilers read the prerequisite, with warnings as errors.
CLANGXX ?= clang++
CXX_WARNINGS := $(filter-out %-prototypes,$(WARNINGS)) -Wnon-virtual-dtor
compile_cxx = for compiler in g++ $(CLANGXX); do \
    $$compiler -std=c++17 $(LINT_FLAGS) $(CXX_WARNINGS) -Werror $(1) -o /dev/null || exit; done

$(BUILD)/lint/%.cpp.ok: %.cpp $(LINT_INPUTS)
	$(call announce,LINT)
	$(Q)clang-tidy --quiet $< -- -std=c++17 $(LINT_FLAGS) 2>/dev/null
	$(Q)$(call compile_cxx,$(if $(filter tests/%,$<),-Wno-conversion -fsyntax-only,-O2 -S) $<)
	@touch $@

# A header is compiled in the oldest C++ that it serves, and in a new one.
HEADER_STANDARDS := c++11 c++20
$(BUILD)/lint/%.hpp.ok: %.hpp $(LINT_INPUTS)
	$(call announce,LINT)
	$(Q)for standard in $(HEADER_STANDARDS); do \
	    $(call compile_cxx,-std=$$standard -Wold-style-cast -fsyntax-only -include $< -x c++ /dev/null); done
	@touch $@

# Debian's Python, which has the libclang module.
CLANG_PYTHON ?= /usr/bin/python3
$(BUILD)/lint/%.facts: % tests/lint/facts.py $(LINT_INPUTS)
	@mkdir -p $(@D)
	$(Q)$(CLANG_PYTHON) tests/lint/facts.py $< $(if $(filter %.c,$<),-std=c11,-std=c++17) \
	    $(LINT_FLAGS) >$@

.PHONY: lint lint-c lint-format lint-structure lint-checker lint-scripts format
lint: lint-checker lint-structure lint-c lint-scripts
	@echo 'The linters found nothing.'

# These lists are expanded late, because LINT_SKIP is complete only when every part has been read.
.SECONDEXPANSION:
skip_among = $(if $(filter $(LINT_SKIP),$(1)),$(call skip,headers are missing for $(filter $(LINT_SKIP),$(1))))
made_from = $(patsubst %,$(BUILD)/lint/%.$(2),$(filter-out $(LINT_SKIP),$(1)))

COMPILED_FILES := $(filter %.c %.cpp %.hpp,$(LINT_FILES))
lint-c: lint-format $$(call made_from,$$(COMPILED_FILES),ok)
	@$(call skip_among,$(COMPILED_FILES))

lint-format:
	$(Q)clang-format --dry-run --Werror $(LINT_FILES)

STRUCTURE_FILES := include/tinyprof.hpp $(filter src/%,$(call tracked,c cpp))
lint-structure: $$(call made_from,$$(STRUCTURE_FILES),facts)
	$(Q)$(PYTHON) tests/lint/structure.py $^
	@$(call skip_among,$(STRUCTURE_FILES))

# Tests that the two scripts find each kind of fault.
lint-checker:
	$(Q)$(CLANG_PYTHON) tests/lint/structure_test.py -q

lint-scripts:
	$(Q)flake8
	$(Q)shellcheck .ci/run $(call tracked,sh)

format:
	$(Q)clang-format -i $(LINT_FILES)
