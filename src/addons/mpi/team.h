/* The job's ranks, and the private communicator on which they talk. run/job.h describes the
 * first six calls. */
#ifndef TPI_MPI_TEAM_H
#define TPI_MPI_TEAM_H

#include "core/run/job.h"

#include <mpi.h>

bool tpi_team_join(bool mpi_runs, int *rank, int *ranks);
void tpi_team_arrive(tpi_job_step wanted, bool measuring);
bool tpi_team_have_met(tpi_job_step *step, bool *leads);
void tpi_team_broadcast(tpi_text *text);
bool tpi_team_merge(tpi_profile *profile);
void tpi_team_agree(tpi_verdict *verdict);

/* All are collective: as MPI starts, for tp_mpi_set_communicator, and as MPI ends. */
void tpi_team_form(void);
tp_status tpi_team_move(MPI_Comm comm);
void tpi_team_disband(void);

#endif
