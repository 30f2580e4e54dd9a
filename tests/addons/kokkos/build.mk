# What the linters need for the Kokkos test program.

KOKKOS_INCLUDE := /usr/include/trilinos
KOKKOS_APP := tests/e2e/programs/kokkos_app.cpp
$(BUILD)/lint/$(KOKKOS_APP).ok: LINT_FLAGS += -isystem $(KOKKOS_INCLUDE)
LINT_SKIP += $(if $(wildcard $(KOKKOS_INCLUDE)/Kokkos_Core.hpp),,$(KOKKOS_APP))
