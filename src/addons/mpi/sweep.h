/* MPI_Waitall does not tell which of its requests are still pending. So where a watchdog wants to
 * know, the wrapper first *sweeps* them: it asks for each one's status, which completes none, until
 * at most one is left. The real call then waits for that. */
#ifndef TPI_MPI_SWEEP_H
#define TPI_MPI_SWEEP_H

#include "addons/mpi/waits.h"

extern TPI_HIDDEN bool tpi_sweeps;

void tpi_sweep(const tpi_call *call, const tpi_wait *wait);

#endif
