/* MPI_Pcontrol. Its pause is the program's own: no start or end of a run changes it. */
#ifndef TPI_MPI_CONTROL_H
#define TPI_MPI_CONTROL_H

#include "addons/mpi/state.h"

/* While it is set, the monitor only keeps track of handles. */
extern TPI_HIDDEN bool tpi_mpi_paused;

void tpi_mpi_control(int level);

#endif
