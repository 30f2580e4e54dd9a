/* One rank's timers by name, as AMReX's tables count them. Safe in a signal handler. */
#ifndef TPI_PROFILE_FLATTEN_H
#define TPI_PROFILE_FLATTEN_H

#include "core/profile/profile.h"

typedef struct tpi_thread_time {
    uint64_t calls; /* 0 if the thread never entered the timer */
    double inclusive, exclusive;
} tpi_thread_time;

/* Fills `flat` and `regions` from `main_thread`, which has one item per row of `timers`. Every call
 * of a recursive timer counts, but only the outermost one's inclusive time. A timer counts once in
 * each region that was open when it began. False if memory ran out. */
bool tpi_profile_flatten(tpi_profile *profile, const tpi_thread_time *main_thread, int rank);

#endif
