/* How long this process has made no progress, where it stands, and the stalls that it has judged.
 * The watchdog makes the changes; any report reads them. */
#ifndef TPI_RUN_STILLNESS_H
#define TPI_RUN_STILLNESS_H

#include "core/profile/profile.h"

/* A run starts. With `hang_seconds` of 0, nobody will look. */
void tpi_stillness_start(double hang_seconds);
/* Gives the seconds since the latest progress, of which at most `longest_gap` have passed since the
 * look before: a process that was stopped has not hung. `is_busy` is progress in itself. */
double tpi_stillness_look(double longest_gap, bool is_busy);

/* The verdict goes into this run's profiles, and lengthens until it is resolved. */
void tpi_stall_begin(const tpi_hang *verdict);
/* Gives its seconds. */
double tpi_stall_resolve(void);

/* The process exits because it was told to stop, so its end is no progress. Safe in a handler. */
void tpi_stillness_cut_short(void);
bool tpi_stillness_is_cut_short(void);

/* With `urgent` these are safe in a signal handler. If memory runs out, they mark the pool. */

/* The caller fills in the rank. */
tpi_stance tpi_stance_now(tpi_pool *pool, bool urgent);
/* Sets the profile's stalls. In a file that its rank saves `alone`, also its stance, unless that
 * can say nothing. */
void tpi_stillness_add(tpi_profile *profile, bool alone, bool urgent);

#endif
