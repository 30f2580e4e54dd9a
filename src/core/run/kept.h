/* Where a job's calls are local (job.h), a run may end before the ranks merge in MPI_Finalize. Its
 * snapshot is then *kept* for that merge. The caller has the turn. */
#ifndef TPI_RUN_KEPT_H
#define TPI_RUN_KEPT_H

#include "base/text.h"
#include "core/profile/profile.h"

/* A program's own run `is_delivered` as it ends, but for its report to standard output. Keeps
 * nothing if memory is short. */
void tpi_keep(const tpi_profile *profile, bool is_delivered);
bool tpi_is_kept(void);
/* Initializes `profile`. False if memory ran out. Safe in a signal handler. */
bool tpi_kept_profile(tpi_profile *profile);

/* Offers a run's final report for standard output. True if the job's report stands for it. */
bool tpi_kept_takes_report(tpi_text *report);
/* For when no merge will come: prints that report, once. False if nothing is kept, or none of it
 * has been delivered. With `urgent` it is safe in a signal handler. */
bool tpi_kept_complete_delivery(bool urgent);

/* `merged` if the job's report has covered this run, which may still be going. */
void tpi_kept_drop(bool merged);

#endif
