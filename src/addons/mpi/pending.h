/* The monitor's part of a stance, read from any thread while the program's threads sit in MPI.
 * Nothing here calls MPI, and all of it is safe in a signal handler. */
#ifndef TPI_MPI_PENDING_H
#define TPI_MPI_PENDING_H

#include "core/profile/profile.h"

/* `motion` and `stand` of core/run/job.h. */
uint64_t tpi_mpi_motion(void);
void tpi_mpi_stand(tpi_pool *pool, tpi_stance *stance);

#endif
