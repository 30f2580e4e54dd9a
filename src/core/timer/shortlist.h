/* Choosing the paths of a shortened snapshot, in memory that does not grow with their number. */
#ifndef TPI_TIMER_SHORTLIST_H
#define TPI_TIMER_SHORTLIST_H

#include "core/timer/timer.h"

/* The heaviest of the paths that were offered. */
typedef struct tpi_shortlist tpi_shortlist;

void tpi_shortlist_offer(tpi_shortlist *list, const tp_path *path, int64_t weight);

/* Adds the capture's `most` heaviest of the paths that `offer` offers, and the ways to them, to
 * those that it keeps. Marks the profile if any is left out. False: out of memory. */
bool tpi_capture_choose(tpi_capture *capture, void (*offer)(tpi_capture *, tpi_shortlist *));
/* Chooses the longest timers, and all that are open. */
bool tpi_timers_choose(tpi_capture *capture);

/* A path's place in the capture's arrays, or TPI_NONE if it is left out. The top's is 0. */
size_t tpi_capture_slot(const tpi_capture *capture, const tp_path *path);

#endif
