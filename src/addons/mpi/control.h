/* The times when a call is not counted, though the monitor is on. */
#ifndef TPI_MPI_CONTROL_H
#define TPI_MPI_CONTROL_H

#include "addons/mpi/state.h"
#include "base/callout.h"

/* By MPI_Pcontrol. It is the program's own wish, so no start or end of a run changes it. While it
 * is set, the monitor only keeps track of handles. */
extern TPI_HIDDEN bool tpi_mpi_paused;

void tpi_mpi_control(int level);

/* ROMIO calls MPI's functions by their public names. So a file call leaves a mark, and a call that
 * finds one is MPI's own, and is only passed on. */
extern TPI_HIDDEN TPI_THREAD_LOCAL const tpi_mark *tpi_file_call;

bool tpi_file_call_is_under_way(void);

TPI_INLINE bool tpi_is_inside_mpi(void) {
    return TPI_UNLIKELY(tpi_file_call) && tpi_file_call_is_under_way();
}

#endif
