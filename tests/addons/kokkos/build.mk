# What the linters need for the Kokkos test programs.

KOKKOS_INCLUDE := /usr/include/trilinos
KOKKOS_APPS := $(wildcard tests/e2e/programs/kokkos_*.cpp)
$(KOKKOS_APPS:%=$(BUILD)/lint/%.ok): LINT_FLAGS += -isystem $(KOKKOS_INCLUDE)
LINT_SKIP += $(if $(wildcard $(KOKKOS_INCLUDE)/Kokkos_Core.hpp),,$(KOKKOS_APPS))
