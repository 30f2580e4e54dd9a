# libtinyprof-mpi, for the MPI that MPICC names, and the monitors that `tinyprof run` loads: one for
# each ABI among MPICC and MPICC_OTHERS. MPICC= builds neither.

USUAL_MPICC := mpicc mpicc.openmpi mpicc.mpich mpicc_abi mpiicx mpiicc $(if $(CRAYPE_VERSION),cc)
ifeq ($(origin MPICC),undefined)
MPICC := mpicc
MPICC_OTHERS ?= $(USUAL_MPICC)
else
MPICC_OTHERS ?= $(if $(call have,$(MPICC)),$(MPICC)_abi $(USUAL_MPICC))
endif
MPI_SOURCES := $(wildcard src/addons/mpi/*.c)

# A wrapper that shows its flags lends them to CC, so that one compiler builds everything.
mpi_shown = $(subst ",,$(shell $(1) -show 2>/dev/null))
# $(call mpi_cflags,SHOWN)
mpi_cflags = $(patsubst -I%,-isystem %,$(filter -I% -D%,$(1)))
# $(call mpi_abi,COMPILER AND FLAGS) is abi, openmpi or mpich, or empty if mpi.h is none of those.
mpi_abi = $(shell $(1) $(CPPFLAGS) -E -P src/addons/mpi/abi.h 2>/dev/null | sed -n 's/^tpi_abi //p')

# $(call consider_mpi,WRAPPER,SHOWN) notes how to compile for its ABI, unless an earlier one has that.
define consider_mpi
its_cc := $(if $(2),$(CC),$(1))
its_abi := $$(call mpi_abi,$$(its_cc) $(call mpi_cflags,$(2)))
ifneq ($$(filter-out $$(MPI_ABIS),$$(its_abi)),)
MPI_ABIS += $$(its_abi)
MPI_CC.$$(its_abi) := $$(its_cc)
MPI_CFLAGS.$$(its_abi) := $(call mpi_cflags,$(2))
$$(call found,MPI monitor,$$(its_abi): from $(1))
endif
endef

MPICC_PATH := $(call have,$(MPICC))
MPI_SHOWN := $(if $(MPICC_PATH),$(call mpi_shown,$(MPICC)))
MPI_CC := $(if $(MPI_SHOWN),$(CC),$(MPICC))
MPI_CFLAGS := $(call mpi_cflags,$(MPI_SHOWN))
MPI_LIBS := $(filter-out -I% -D% -f% -O%,$(filter -%,$(subst -Xlinker ,-Wl$(shell echo ,),$(MPI_SHOWN))))
MPI_FOLDERS := $(patsubst -L%,%,$(filter -L%,$(MPI_LIBS)))

MPI_ABIS :=
$(if $(MPICC_PATH),$(eval $(call consider_mpi,$(MPICC_PATH),$(MPI_SHOWN))))
MPICC_ABI := $(MPI_ABIS)
$(foreach wrapper,$(filter-out $(MPICC_PATH),$(shell for name in $(MPICC_OTHERS); do command -v $$name || :; done)), \
    $(eval $(call consider_mpi,$(wrapper),$(call mpi_shown,$(wrapper)))))

# Helpers that keep no state. They are the core's own objects, so a static link takes either copy.
MPI_HELPERS := $(call objects,src/core/profile/profile.c src/core/profile/traffic.c \
    $(addprefix src/base/,callout.c chorus.c decimal.c launchers.c lock.c memory.c printf.c \
        progress.c sort.c text.c))
MPI_CORE_LINK := -L$(BUILD)/lib -ltinyprof -lm $(filter -ldl,$(CORE_LIBS))

# A monitor links no MPI. What it imports from one is made weak, and the preload fills that in.
MONITOR_LINK := $(MPI_CORE_LINK) -Xlinker -rpath -Xlinker '$$ORIGIN/..' -Xlinker -Bsymbolic
define monitor_rules
$(BUILD)/obj/mpi-$(1)/%.o: src/addons/mpi/%.c $(CONFIG)
	$$(call announce,CC)
	$(Q)$(MPI_CC.$(1)) $$(TP_CPPFLAGS) $$(CPPFLAGS) $$(TP_CFLAGS) $(MPI_CFLAGS.$(1)) -DTPI_MPI_PRELOADED \
	    $(if $(filter abi,$(1)),,-DTPI_MPI_FORTRAN) $$(CFLAGS) -fno-lto $$(UNDO_FAST_MATH) -MMD -MP -c $$< -o $$@

$(BUILD)/obj/mpi-$(1).o: $(MPI_SOURCES:src/addons/mpi/%.c=$(BUILD)/obj/mpi-$(1)/%.o)
	$$(call announce,GEN)
	$(Q)$$(LD) -r $$^ -o $$@.raw
	$(Q)$$(OBJCOPY) --wildcard --weaken-symbol='*MPI*' --weaken-symbol='*mpi_*' $$@.raw $$@

$(BUILD)/lib/tinyprof/mpi-$(1).so: $(BUILD)/obj/mpi-$(1).o $(MPI_HELPERS) src/addons/mpi/exports.map $(SHARED_LIB)
	$$(call link_shared,src/addons/mpi/exports.map,$$(MONITOR_LINK))

all: $(BUILD)/lib/tinyprof/mpi-$(1).so
INSTALL_FILES += $(BUILD)/lib/tinyprof/mpi-$(1).so:lib/tinyprof
endef
$(foreach abi,$(MPI_ABIS),$(eval $(call monitor_rules,$(abi))))

# The preload has a stub for whatever a monitor wraps. To tell the names takes no real mpi.h.
$(BUILD)/gen/mpi_names.inc: $(wildcard src/addons/mpi/wrap*.c src/addons/mpi/*.h)
	$(call announce,GEN)
	$(Q)mkdir -p $(@D)/no-mpi && : >$(@D)/no-mpi/mpi.h
	$(Q)for abi in OPEN_MPI MPICH; do $(CC) -I$(@D)/no-mpi $(TP_CPPFLAGS) -D$$abi -DTPI_MPI_PRELOADED \
	    -DTPI_MPI_FORTRAN -E $(filter %.c,$^) || exit; done >$@.i
	$(Q)grep -o 'tpi_next_[[:alnum:]_]*' $@.i | LC_ALL=C sort -u | \
	    awk '{ sub(/tpi_next_/, ""); print "STUB(" NR - 1 ", " $$0 ")" }' >$@ && rm $@.i
$(call compiled,$(wildcard src/addons/preload/mpi*.c)): $(BUILD)/gen/mpi_names.inc
$(call objects,src/addons/preload/mpi_stubs.c): override CFLAGS += -fno-lto

# $(call mpi_links,CONDITION,FUNCTION,LIBRARY) is "yes" if mpi.h meets the one and the other exists.
mpi_links = $(shell out=$$(mktemp) && printf '\043include <mpi.h>\n_Static_assert(%s, "");\n%s\n' \
    '$(1)' 'void (*f)(void); void g(void) __asm__("$(2)"); int main(void) { f = g; return 0; }' | \
    $(MPI_CC) $(MPI_CFLAGS) $(CPPFLAGS) -x c - -x none $(MPI_LIBS) $(3) $(LDFLAGS) -o "$$out" \
    2>/dev/null && echo yes; rm -f "$$out")

HAVE_MPI := $(and $(MPICC_PATH),$(call mpi_links,MPI_VERSION >= 3,PMPI_Init))

ifeq ($(HAVE_MPI),)
$(call found,MPI,not found: skipping libtinyprof-mpi. Install libopenmpi-dev or set MPICC)
INSTALL_FILES := $(filter-out include/tinyprof/mpi.h:%,$(INSTALL_FILES))
LINT_SKIP += $(MPI_SOURCES)
else

# The library that holds the Fortran procedures which wrap_fortran.c calls. It must be this MPI's own,
# so it has the C library's name, and lies in the wrapper's folders.
FORTRAN_OF.openmpi := mpi_mpifh pmpi_barrier_
FORTRAN_OF.mpich := $(if $(filter -lmpich,$(MPI_LIBS)),mpichfort,mpifort) pmpir_barrier_f08_
MPI_FORTRAN := $(firstword $(FORTRAN_OF.$(MPICC_ABI)))
MPI_FORTRAN_LIBS := $(and $(MPI_FORTRAN),$(if $(MPI_FOLDERS),$(wildcard $(MPI_FOLDERS:%=%/lib$(MPI_FORTRAN).*)),yes), \
    $(call mpi_links,1,$(lastword $(FORTRAN_OF.$(MPICC_ABI))),-l$(MPI_FORTRAN)),-l$(MPI_FORTRAN))
MPI_CFLAGS += $(if $(MPI_FORTRAN_LIBS),-DTPI_MPI_FORTRAN)
$(call found,MPI,$(MPICC_PATH) ($(strip $(filter -l%,$(MPI_LIBS) $(MPI_FORTRAN_LIBS)))))

MPI_OBJECTS := $(call objects,$(MPI_SOURCES))
$(MPI_OBJECTS): private override CC := $(MPI_CC)
$(MPI_OBJECTS): private PART_FLAGS += $(MPI_CFLAGS)
$(BUILD)/lint/src/addons/mpi/%: LINT_FLAGS += $(MPI_CFLAGS)

MPI_STATIC_LIB := $(BUILD)/lib/libtinyprof-mpi.a
MPI_LIB := $(BUILD)/lib/libtinyprof-mpi.so
# A C program's own search path does not serve for the Fortran library that we add.
MPI_LINK := $(MPI_CORE_LINK) $(MPI_FORTRAN_LIBS) $(MPI_LIBS) \
    $(patsubst %,-Xlinker -rpath -Xlinker %,'$$ORIGIN' $(filter-out /usr/lib%,$(MPI_FOLDERS)))

$(MPI_STATIC_LIB): $(MPI_OBJECTS) $(MPI_HELPERS)
$(MPI_LIB).$(VERSION): private override CC := $(MPI_CC)
$(MPI_LIB).$(VERSION): $(MPI_OBJECTS) $(MPI_HELPERS) src/addons/mpi/exports.map $(SHARED_LIB)
	$(call link_shared,src/addons/mpi/exports.map,$(MPI_LINK))

MPI_ANCHOR := $(call objects,src/addons/mpi/anchor/mpi-anchor.c)
$(MPI_ANCHOR): override CFLAGS += -fno-lto

all: $(MPI_STATIC_LIB) $(MPI_LIB) $(MPI_ANCHOR)
INSTALL_FILES += $(MPI_STATIC_LIB):lib $(MPI_ANCHOR):lib/tinyprof
INSTALL_LIBRARIES += $(MPI_LIB)
INSTALL_TEMPLATES += src/addons/mpi/tinyprof-mpi.pc.in:lib/pkgconfig
TEMPLATE_WORDS += MPI_FORTRAN_LIBS
endif
