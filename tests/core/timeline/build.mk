# The DL=0 build, in a folder of its own, and the linters of the tools' tests.

.PHONY: test-no-dl lint-trace-reader
ifneq ($(DL),0)
TEST_STEPS += test-no-dl
endif
NO_DL = $(MAKE) BUILD=$(BUILD)/no-dl DL=0
test-no-dl:
	@echo 'Hooks, tools and a static link with DL=0'
	$(Q)$(NO_DL) $(JOBS) all >/dev/null
	$(Q)$(if $(CHECK_LIBS),$(NO_DL) test-hooks && $(NO_DL) test-timeline)
	$(Q)$(NO_DL) test-e2e ONLY='test_hooks test_tools test_kokkos.Unmodified'

KOKKOS_INCLUDE := /usr/include/trilinos
KOKKOS_APP := tests/e2e/programs/kokkos_app.cpp
$(BUILD)/lint/$(KOKKOS_APP).ok: LINT_FLAGS += -isystem $(KOKKOS_INCLUDE)
LINT_SKIP += $(if $(wildcard $(KOKKOS_INCLUDE)/Kokkos_Core.hpp),,$(KOKKOS_APP))

lint: lint-trace-reader
lint-trace-reader: export NODE_PATH = $(HTML_MODULES)
lint-trace-reader:
	$(Q)$(if $(and $(HAVE_NODE),$(wildcard $(HTML_MODULES))), \
	    '$(HTML_MODULES)/.bin/eslint' --config tests/command/html/eslint.config.cjs tests/core/timeline, \
	    echo 'Skipped the linter of the trace reader: it needs Node.js 20 and `make setup`.')
