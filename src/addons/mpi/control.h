/* The times when a call is not counted, though the monitor is on. */
#ifndef TPI_MPI_CONTROL_H
#define TPI_MPI_CONTROL_H

#include "addons/mpi/state.h"
#include "base/callout.h"

/* A bit for each reason. While any is set, the monitor only keeps track of handles. MPI_Pcontrol's
 * outlasts a run. */
enum { TPI_BY_PCONTROL = 1, TPI_BY_TP_PAUSE = 2 };
extern TPI_HIDDEN unsigned tpi_mpi_paused;

void tpi_mpi_pause(unsigned reason, bool paused);
void tpi_mpi_control(int level);

/* ROMIO calls MPI's functions by their public names. So a file call leaves a mark, and a call that
 * finds one is MPI's own, and is only passed on. */
extern TPI_HIDDEN TPI_THREAD_LOCAL const tpi_mark *tpi_file_call;

bool tpi_file_call_is_under_way(void);

TPI_INLINE bool tpi_is_inside_mpi(void) {
    return TPI_UNLIKELY(tpi_file_call) && tpi_file_call_is_under_way();
}

#endif
