/* The job's ranks, and the private communicator on which they talk. run/job.h describes the
 * first four calls. */
#ifndef TPI_MPI_TEAM_H
#define TPI_MPI_TEAM_H

#include "core/run/job.h"

#include <mpi.h>

bool tpi_team_join(bool mpi_runs, int *rank, int *ranks);
void tpi_team_broadcast(tpi_text *text);
bool tpi_team_merge(tpi_profile *profile);
void tpi_team_agree(tpi_verdict *verdict);

/* Both are collective: for tp_mpi_set_communicator, and as MPI ends. */
tp_status tpi_team_move(MPI_Comm comm);
void tpi_team_disband(void);

#endif
