# Linters for C++ that needs AMReX, and for Fortran, Python and CMake.

AMREX_SOURCES := src/bindings/amrex/tinyprof_amrex.cpp include/tinyprof/amrex_adapter.hpp \
    docs/examples/amrex_heat.cpp tests/e2e/programs/amrex_app.cpp tests/e2e/programs/amrex_odd.cpp \
    tests/e2e/programs/amrex_blocks.cpp
LINT_SKIP += $(if $(HAVE_AMREX),,$(AMREX_SOURCES))
AMREX_LINTED := $(foreach ending,ok facts,$(AMREX_SOURCES:%=$(BUILD)/lint/%.$(ending)))
$(AMREX_LINTED): LINT_FLAGS += $(AMREX_FLAGS) -include tests/e2e/programs/amrex_without_simd.h
$(AMREX_LINTED): HEADER_STANDARDS := c++20

.PHONY: lint-fortran lint-python lint-cmake
lint: lint-fortran lint-python lint-cmake

FORTRAN_LINT := -Wall -Wextra -Wconversion -fimplicit-none -Werror -fsyntax-only -J$(BUILD)/lint/fortran
STRICT_FORTRAN_LINT := $(FORTRAN_LINT) -std=f2008 -pedantic -Wimplicit-interface -Wimplicit-procedure
MPIFC ?= $(subst mpicc,mpifort,$(MPICC))

# The MPI programs use GNU's extensions. Binding 1, mpif.h, is left out: it has no interfaces.
lint-fortran: $(FORTRAN_SOURCE)
	@mkdir -p $(BUILD)/lint/fortran
	$(Q)gfortran $(STRICT_FORTRAN_LINT) $< tests/release/*.f90
	$(Q)gfortran $(STRICT_FORTRAN_LINT) -Wno-unused-dummy-argument -fopenmp -fopenacc \
	    docs/examples/*.f90 tests/e2e/programs/*.f90
	$(Q)$(if $(call have,$(MPIFC)),for binding in 2 3; do \
	    $(MPIFC) $(FORTRAN_LINT) -DBINDING=$$binding -I$(BUILD)/lint/fortran tests/e2e/programs/*.F90 || exit; done, \
	    $(call skip,linting the Fortran MPI programs needs $(MPIFC)))

lint-python:
	$(Q)mypy --strict --no-error-summary --cache-dir $(BUILD)/lint/mypy docs/examples/*.py

# C0103 would have a variable that CMake itself names, tinyprof_FOUND, renamed.
lint-cmake:
	$(Q)cmake-lint --suppress-decorations --line-width 100 --disabled-codes C0103 -- \
	    src/cmake/*.in src/cmake/CMakeLists.txt docs/examples/CMakeLists.txt
