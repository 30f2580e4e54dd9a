#include "core/symbols/plumbing.h"

#include "base/compiler.h"
#include "core/profile/function.h"

#include <string.h>

static bool starts_with_any(const char *name, const char *const *starts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static bool ends_with_any(const char *name, size_t length, const char *const *ends, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (length >= strlen(ends[i]) &&
            memcmp(name + length - strlen(ends[i]), ends[i], strlen(ends[i])) == 0)
            return true;
    return false;
}

bool tpi_is_runtime_file(const char *file) {
    static const char *const starts[] = {
        "libc.so",     "libc-2.",     "libm.so",      "libm-2.",    "libpthread",
        "ld-",         "ld64.",       "libgcc_s",     "libstdc++",  "libc++",
        "libgfortran", "libifcore",   "libnvf.",      "libflang",   "libjemalloc",
        "libtcmalloc", "libmimalloc", "libtbbmalloc", "libtinyprof"};
    return starts_with_any(file, starts, TPI_COUNT(starts));
}

/* "malloc", and the likes of "xmalloc" and "srealloc". A longer name is one that its author chose
 * to say something. */
static bool wraps_malloc(const char *name, size_t length) {
    static const char *const ends[] = {"malloc", "calloc", "ealloc", "strdup"};
    return length <= strlen("xrealloc") && !memchr(name, '_', length) &&
           ends_with_any(name, length, ends, TPI_COUNT(ends));
}

bool tpi_is_plumbing(const char *function) {
    static const char *const starts[] = {"operator new",
                                         "std::",
                                         "__gnu_cxx::",
                                         "boost::container::",
                                         "Eigen::",
                                         "_gfortran",
                                         "for_alloc",
                                         "_Fortran",
                                         "pgf90_",
                                         "PetscMalloc",
                                         "_PyMem_",
                                         "PyMem_",
                                         "_PyObject_Malloc",
                                         "_PyObject_Calloc",
                                         "_PyObject_Realloc",
                                         "Perl_safesys",
                                         "alloc::raw_vec::",
                                         "alloc::vec::",
                                         "<alloc::",
                                         "hashbrown::",
                                         "tp_arena_",
                                         "tp_private_",
                                         "tpi_",
                                         "_start",
                                         "__libc_start",
                                         "amrex::Vector",
                                         "amrex::PODVector"};
    /* The ends of the names of classes whose members hand memory out. */
    static const char *const classes[] = {"llocator", "::Memory", "AllocationPolicy", "Arena"};
    if (starts_with_any(function, starts, TPI_COUNT(starts)))
        return true;
    size_t depth = 0, member = 0, end = 0;
    bool is_of_class = false;
    for (size_t at = 0; function[at]; at++) {
        depth += function[at] == '<';
        if (!depth && strncmp(function + at, "::", 2) == 0) {
            is_of_class = ends_with_any(function, end, classes, TPI_COUNT(classes));
            member = at + 2;
        }
        end = depth ? end : at + 1;
        depth -= depth && function[at] == '>';
    }
    return is_of_class || (end > member && wraps_malloc(function + member, end - member));
}

const char *tpi_waiting_row(const char *function) {
    static const char *const openmp[] = {"gomp_", "GOMP_", "__kmp", "kmp_flag"};
    static const char *const mpi[] = {"PMPI_", "MPID", "MPIR_", "ompi_", "opal_", "tMPI_"};
    return starts_with_any(function, openmp, TPI_COUNT(openmp)) ? TPI_WAITING_IN_OPENMP
           : starts_with_any(function, mpi, TPI_COUNT(mpi))     ? TPI_WAITING_IN_MPI
                                                                : NULL;
}
