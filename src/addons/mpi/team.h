/* The job's ranks, and the private communicator on which they talk. runtime/job.h describes the
 * first four calls. */
#ifndef TPI_MPI_TEAM_H
#define TPI_MPI_TEAM_H

#include "core/run/job.h"

bool tpi_team_join(int *rank, int *ranks);
void tpi_team_broadcast(tpi_text *text);
bool tpi_team_merge(tpi_profile *profile);
void tpi_team_agree(tpi_verdict *verdict);

/* Collective, as MPI ends. */
void tpi_team_disband(void);

#endif
