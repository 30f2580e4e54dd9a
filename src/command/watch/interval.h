/* What a job did between two readings of its files. */
#ifndef TPI_WATCH_INTERVAL_H
#define TPI_WATCH_INTERVAL_H

#include "core/analysis/figure.h"

enum { TPI_BUSIEST_TIMERS = 5 };

typedef struct tpi_busy_timer {
    const char *name; /* NULL for the time outside every timer */
    double calls;     /* of all ranks */
    double seconds;   /* exclusive, on the mean rank's main thread */
    double share;     /* of the interval */
    bool is_estimate;
} tpi_busy_timer;

/* So many steps took so long. */
typedef struct tpi_pace {
    double steps, seconds;
} tpi_pace;

/* The longest first. */
typedef struct tpi_busiest {
    tpi_busy_timer rows[TPI_BUSIEST_TIMERS];
    size_t count;
} tpi_busiest;

typedef struct tpi_interval {
    bool is_whole_run;
    double seconds;          /* on the mean rank */
    bool counts_collectives; /* for steps, since the program marks none */
    tpi_pace run, lately;    /* the latter is the interval's, or the series' last stretch */
    tpi_busiest timers;
    tpi_busiest functions; /* by their sampled CPU time; they have no calls */
} tpi_interval;

/* Both profiles cover the same ranks, whose files may be of any ages: each rank's gain stands
 * against the time that passed for it. Without `before`, or after a tp_reset, it gives the whole
 * run. Its names are those of `now`. False if memory ran out. */
bool tpi_interval_between(const tpi_profile *before, const tpi_profile *now, tpi_interval *out);

#endif
