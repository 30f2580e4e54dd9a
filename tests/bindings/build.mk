# Linters for C++ that needs AMReX, and for Fortran, Python and CMake.

AMREX_SOURCES := src/bindings/amrex/tinyprof_amrex.cpp docs/examples/amrex_heat.cpp \
    tests/e2e/programs/amrex_app.cpp
ifeq ($(wildcard $(AMREX_PREFIX)/include/AMReX.H),)
LINT_SKIP += $(AMREX_SOURCES)
else
$(foreach ending,ok facts,$(AMREX_SOURCES:%=$(BUILD)/lint/%.$(ending))): LINT_FLAGS += -std=c++20 -fopenmp -DAMREX_SPACEDIM=3 \
    -isystem $(AMREX_PREFIX)/include -include tests/e2e/programs/amrex_without_simd.h
endif

.PHONY: lint-fortran lint-python lint-cmake
lint: lint-fortran lint-python lint-cmake

lint-fortran: $(FORTRAN_SOURCE)
	@mkdir -p $(BUILD)/lint/fortran
	$(Q)gfortran -std=f2008 -pedantic -Wall -Wextra -Wimplicit-interface -Wimplicit-procedure \
	    -Wconversion -fimplicit-none -Werror -fsyntax-only -J$(BUILD)/lint/fortran \
	    $< docs/examples/*.f90

lint-python:
	$(Q)mypy --strict --no-error-summary --cache-dir $(BUILD)/lint/mypy docs/examples/*.py

# C0103 would have a variable that CMake itself names, tinyprof_FOUND, renamed.
lint-cmake:
	$(Q)cmake-lint --suppress-decorations --line-width 100 --disabled-codes C0103 -- \
	    src/cmake/*.in src/cmake/CMakeLists.txt docs/examples/CMakeLists.txt
