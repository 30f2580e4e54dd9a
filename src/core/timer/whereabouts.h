/* Under which timer a thread is, for a handler that may have interrupted it anywhere. */
#ifndef TPI_TIMER_WHEREABOUTS_H
#define TPI_TIMER_WHEREABOUTS_H

#include "tinyprof/timer.h"

#include <stdbool.h>

typedef struct tpi_whereabouts {
    const tp_path *path; /* the top, outside every timer */
    bool is_in_mpi;      /* the timer is an MPI call of this very thread */
} tpi_whereabouts;

/* It only reads. A worker of OpenMP that has no timer open is under the main thread's. The caller
 * says if it knows this thread to be one. */
tpi_whereabouts tpi_whereabouts_of_caller(bool is_worker);

#endif
