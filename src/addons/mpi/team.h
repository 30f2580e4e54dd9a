/* The ranks that are profiled together, and the private communicator on which they talk. run/job.h
 * describes the first seven calls. */
#ifndef TPI_MPI_TEAM_H
#define TPI_MPI_TEAM_H

#include "core/run/job.h"

#include <mpi.h>

void tpi_team_join(bool mpi_runs, tpi_seat *seat);
void tpi_team_arrive(tpi_job_step wanted, bool measuring);
bool tpi_team_have_met(tpi_job_step *step, bool *leads);
void tpi_team_broadcast(tpi_text *text);
bool tpi_team_merge(tpi_profile *profile);
void tpi_team_agree(tpi_verdict *verdict);
bool tpi_team_collect(tpi_text *chorus);

/* All are collective. These two are for the end of MPI_Init, before and after a run joins or starts
 * there. */
void tpi_team_form(void);
void tpi_team_await_starters(void);
/* For tp_mpi_set_communicator, and as MPI ends. */
tp_status tpi_team_move(MPI_Comm comm);
void tpi_team_disband(void);

#endif
