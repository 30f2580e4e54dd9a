# The Fortran module. Its source is always installed, because module files differ by compiler.

ifeq ($(origin FC),default)
FC := gfortran
endif
FFLAGS ?= -O2 -g

FORTRAN_SOURCE := $(BUILD)/gen/tinyprof.f90
$(FORTRAN_SOURCE): src/bindings/fortran/expand.awk \
    $(patsubst %,src/bindings/fortran/%.f90.in,common run params arena tinyprof)
	$(call announce,GEN)
	$(Q)awk -f $^ >$@

all: $(FORTRAN_SOURCE)
INSTALL_FILES += $(FORTRAN_SOURCE):share/tinyprof

HAVE_FORTRAN := $(shell folder=$$(mktemp -d) && cd "$$folder" && \
    printf 'use, intrinsic :: iso_c_binding\nprint *, storage_size(c_null_ptr)\nend\n' >a.f90 && \
    $(FC) $(FFLAGS) -c a.f90 >/dev/null 2>&1 && test -f a.o && echo yes; rm -rf "$$folder")

ifeq ($(HAVE_FORTRAN),)
$(call found,Fortran,no working FC=$(firstword $(FC)): skipping the compiled module. Its source is still installed)
else
$(call found,Fortran,$(FC) $(FFLAGS))
FORTRAN_COMPILER := $(notdir $(firstword $(FC)))
FORTRAN_LIB := $(BUILD)/lib/libtinyprof-fortran.a
FORTRAN_FOLDER := $(BUILD)/obj/fortran

# Compilers disagree on the option that places module files, but all default to the current folder.
$(FORTRAN_FOLDER)/tinyprof.o: $(FORTRAN_SOURCE) $(CONFIG)
	$(call announce,FC)
	$(Q)cd $(@D) && $(FC) -fPIC $(FFLAGS) -c '$(abspath $<)'
$(FORTRAN_LIB): $(FORTRAN_FOLDER)/tinyprof.o
FORTRAN_MODULES := $(patsubst %,$(FORTRAN_FOLDER)/tinyprof%.mod,_common _run _params _arena) \
    $(FORTRAN_FOLDER)/tinyprof.mod
$(FORTRAN_MODULES): $(FORTRAN_FOLDER)/tinyprof.o ;

all: $(FORTRAN_LIB)
INSTALL_FILES += $(FORTRAN_LIB):lib $(FORTRAN_MODULES:%=%:lib/tinyprof/fortran)
INSTALL_TEMPLATES += src/bindings/fortran/tinyprof-fortran.pc.in:lib/pkgconfig
TEMPLATE_WORDS += FORTRAN_COMPILER
endif
