# libtinyprof-mpi, for the MPI that MPICC names. MPICC= builds without it.

MPICC ?= mpicc
MPI_SOURCES := $(wildcard src/addons/mpi/*.c)

# A wrapper that shows its flags lends them to CC, so that one compiler builds everything.
MPI_SHOWN := $(if $(call have,$(MPICC)),$(shell $(MPICC) -show 2>/dev/null))
MPI_CC := $(if $(MPI_SHOWN),$(CC),$(MPICC))
MPI_CFLAGS := $(patsubst -I%,-isystem %,$(filter -I% -D%,$(subst ",,$(MPI_SHOWN))))
MPI_LIBS := $(filter-out -I% -D% -f% -O%,$(filter -%,$(subst -Xlinker ,-Wl$(shell echo ,),$(subst ",,$(MPI_SHOWN)))))

# $(call mpi_links,CONDITION,FUNCTION,LIBRARY) is "yes" if mpi.h meets the one and the other exists.
mpi_links = $(shell out=$$(mktemp) && printf '\043include <mpi.h>\n_Static_assert(%s, "");\n%s\n' \
    '$(1)' 'void (*f)(void); void g(void) __asm__("$(2)"); int main(void) { f = g; return 0; }' | \
    $(MPI_CC) $(MPI_CFLAGS) $(CPPFLAGS) -x c - -x none $(MPI_LIBS) $(3) $(LDFLAGS) -o "$$out" \
    2>/dev/null && echo yes; rm -f "$$out")

HAVE_MPI := $(and $(call have,$(MPICC)),$(call mpi_links,MPI_VERSION >= 3,PMPI_Init))

ifeq ($(HAVE_MPI),)
$(call found,MPI,not found: skipping libtinyprof-mpi. Install libopenmpi-dev or set MPICC)
INSTALL_FILES := $(filter-out include/tinyprof/mpi.h:%,$(INSTALL_FILES))
LINT_SKIP += $(MPI_SOURCES)
else

# The library that holds the Fortran procedures which wrap_fortran.c calls.
MPI_FORTRAN_LIBS := $(or $(if $(call mpi_links,OPEN_MPI,pmpi_barrier_,-lmpi_mpifh),-lmpi_mpifh),\
    $(if $(call mpi_links,1,pmpir_barrier_f08_,-lmpichfort),-lmpichfort),\
    $(if $(call mpi_links,1,pmpir_barrier_f08_,-lmpifort),-lmpifort))
MPI_CFLAGS += $(if $(MPI_FORTRAN_LIBS),-DTPI_MPI_FORTRAN)
$(call found,MPI,$(call have,$(MPICC)) ($(strip $(filter -l%,$(MPI_LIBS) $(MPI_FORTRAN_LIBS)))))

MPI_OBJECTS := $(call objects,$(MPI_SOURCES))
$(MPI_OBJECTS): private override CC := $(MPI_CC)
$(MPI_OBJECTS): private PART_FLAGS += $(MPI_CFLAGS)
$(BUILD)/lint/src/addons/mpi/%: LINT_FLAGS += $(MPI_CFLAGS)

# Helpers that keep no state. They are the core's own objects, so a static link takes either copy.
MPI_HELPERS := $(call objects,src/core/profile/profile.c \
    $(addprefix src/base/,decimal.c lock.c memory.c printf.c progress.c sort.c text.c))

MPI_STATIC_LIB := $(BUILD)/lib/libtinyprof-mpi.a
MPI_LIB := $(BUILD)/lib/libtinyprof-mpi.so
MPI_LINK := -L$(BUILD)/lib -ltinyprof -Xlinker -rpath -Xlinker '$$ORIGIN' $(MPI_FORTRAN_LIBS) \
    $(MPI_LIBS) -lm $(filter -ldl,$(CORE_LIBS))

$(MPI_STATIC_LIB): $(MPI_OBJECTS) $(MPI_HELPERS)
$(MPI_LIB).$(VERSION): private override CC := $(MPI_CC)
$(MPI_LIB).$(VERSION): $(MPI_OBJECTS) $(MPI_HELPERS) src/addons/mpi/exports.map $(SHARED_LIB)
	$(call link_shared,src/addons/mpi/exports.map,$(MPI_LINK))

all: $(MPI_STATIC_LIB) $(MPI_LIB)
INSTALL_FILES += $(MPI_STATIC_LIB):lib
INSTALL_LIBRARIES += $(MPI_LIB)
INSTALL_TEMPLATES += src/addons/mpi/tinyprof-mpi.pc.in:lib/pkgconfig
TEMPLATE_WORDS += MPI_FORTRAN_LIBS
endif
