/* Asking the program's OpenMP runtime, if it has one. The library itself needs none. */
#ifndef TPI_TIMER_OPENMP_H
#define TPI_TIMER_OPENMP_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

#pragma weak omp_in_parallel
#pragma weak omp_get_level
#pragma weak omp_get_ancestor_thread_num
#pragma weak __kmpc_global_num_threads
#pragma weak __libc_single_threaded
int omp_in_parallel(void);
int omp_get_level(void);
int omp_get_ancestor_thread_num(int level);
int __kmpc_global_num_threads(void *location); /* LLVM's and Intel's runtimes */
extern char __libc_single_threaded;            /* glibc 2.32 and later */

static inline bool tpi_openmp_is_linked(void) {
    return omp_in_parallel && omp_get_level && omp_get_ancestor_thread_num;
}

/* LLVM's runtime starts, and reads its variables, at the first of the three calls. That must be the
 * program's doing. This one starts nothing, and gives 0 until then. */
TPI_INLINE bool tpi_openmp_has_started(void) {
    static bool started;
    if (TPI_UNLIKELY(!TPI_LOAD(started)) &&
        (!__kmpc_global_num_threads || __kmpc_global_num_threads(NULL) > 0))
        TPI_STORE(started, true);
    return TPI_LOAD(started);
}

/* A process that has never had a second thread is in no team, and need not ask. */
TPI_INLINE bool tpi_openmp_may_have_team(void) {
    return !(&__libc_single_threaded && __libc_single_threaded) && omp_in_parallel &&
           tpi_openmp_has_started();
}

TPI_INLINE bool tpi_openmp_in_team(void) {
    return tpi_openmp_may_have_team() && omp_in_parallel();
}

/* A runtime's own threads run the program's code only inside teams, so one look is enough. */
static inline bool tpi_openmp_is_worker(void) {
    bool can_ask = tpi_openmp_is_linked() && tpi_openmp_has_started();
    for (int level = can_ask ? omp_get_level() : 0; level > 0; level--)
        if (omp_get_ancestor_thread_num(level) > 0)
            return true;
    return false;
}

#endif
