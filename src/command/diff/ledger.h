/* Each timer's own time in both runs, in a form that adds up to the run and can be compared: the
 * mean over ranks of the main thread's, for the later run's number of steps, and under the timer
 * that has that work now. */
#ifndef TPI_DIFF_LEDGER_H
#define TPI_DIFF_LEDGER_H

#include "command/diff/comparison.h"

typedef struct tpi_entry {
    double seconds[TPI_SIDES];
    double scale;             /* that the steps gave the time before */
    size_t namesake;          /* the first entry with its name */
    bool is_named[TPI_SIDES]; /* in that first entry: the run has the name somewhere */
    const char *replaces;     /* a timer that went */
} tpi_entry;

/* An entry for each row of `timers`, and a last one for the time outside them. */
typedef struct tpi_diff_ledger {
    tpi_entry *entries; /* NULL if memory ran out */
    size_t outside;
    double scale; /* of the whole */
} tpi_diff_ledger;

tpi_diff_ledger tpi_ledger_of(tpi_comparison *c);

static inline double tpi_entry_change(const tpi_entry *entry) {
    return entry->seconds[TPI_AFTER] - entry->seconds[TPI_BEFORE];
}

/* Of one thread; 0 for NULL. */
static inline double tpi_calls_each(const tpi_timer *timer) {
    return timer ? (double)timer->calls / (double)TPI_MAX(timer->threads, 1U) : 0;
}

#endif
