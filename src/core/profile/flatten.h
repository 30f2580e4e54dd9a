/* One rank's timers by name, as AMReX's tables count them. Safe in a signal handler. */
#ifndef TPI_PROFILE_FLATTEN_H
#define TPI_PROFILE_FLATTEN_H

#include "core/profile/profile.h"

/* Fills `flat` and `regions` from `main_thread`, which has that thread's calls and
 * metrics for each row of `timers`. Every call
 * of a recursive timer counts, but only the outermost one's inclusive time. A timer counts once in
 * each region that was open when it began. False if memory ran out. */
bool tpi_profile_flatten(tpi_profile *profile, const tpi_timer *main_thread, int rank);

/* The monitor's timers are named as MPI's functions are. */
bool tpi_is_mpi_name(const char *name);
/* Sets meta.work_seconds from the flat table, in one rank's profile whose MPI calls are timers. */
void tpi_profile_find_work(tpi_profile *profile);

#endif
