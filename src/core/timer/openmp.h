/* Asking the program's OpenMP runtime, if it has one. The library itself needs none. */
#ifndef TPI_TIMER_OPENMP_H
#define TPI_TIMER_OPENMP_H

#include "base/compiler.h"

#include <stdbool.h>

#pragma weak omp_in_parallel
#pragma weak omp_get_level
#pragma weak omp_get_ancestor_thread_num
#pragma weak __libc_single_threaded
int omp_in_parallel(void);
int omp_get_level(void);
int omp_get_ancestor_thread_num(int level);
extern char __libc_single_threaded; /* glibc 2.32 and later */

static inline bool tpi_openmp_is_linked(void) {
    return omp_in_parallel && omp_get_level && omp_get_ancestor_thread_num;
}

/* A process that has never had a second thread is in no team, and need not ask. */
TPI_INLINE bool tpi_openmp_in_team(void) {
    return !(&__libc_single_threaded && __libc_single_threaded) && omp_in_parallel();
}

/* A runtime's own threads run the program's code only inside teams, so one look is enough. */
static inline bool tpi_openmp_is_worker(void) {
    for (int level = tpi_openmp_is_linked() ? omp_get_level() : 0; level > 0; level--)
        if (omp_get_ancestor_thread_num(level) > 0)
            return true;
    return false;
}

#endif
