/* The stages of a study, in their order. They mark its pool if memory runs out. */
#ifndef TPI_SCALE_PARTS_H
#define TPI_SCALE_PARTS_H

#include "command/scale/study.h"

/* Finds each run's ranks, threads and steps, leaves out those that cannot be placed, and sorts the
 * others by size. */
void tpi_study_place_runs(tpi_study *study);
/* Gives each run its `seconds`, for one number of steps. */
void tpi_study_align_steps(tpi_study *study);
/* False if there are more than TPI_MOST_SIZES. */
bool tpi_study_gather_sizes(tpi_study *study);
void tpi_study_fill_sheets(tpi_study *study);
void tpi_study_doubt(tpi_study *study);
void tpi_study_reach_verdict(tpi_study *study);

/* A timer of the run, or NULL for the time in none, for the study's number of steps. */
tpi_scaling tpi_study_aligned(const tpi_study *study, const tpi_study_run *run,
                              const tpi_timer *timer, bool is_inclusive);

/* Fills in what follows from `seconds` at that size and at the first. */
void tpi_study_compare(const tpi_study_size *size, double first_seconds, tpi_scaling *figures);

void tpi_study_say(tpi_study *study, tpi_sentences *to, const char *format, ...) TPI_PRINTF(3, 4);

static inline double tpi_calls_per_rank(const tpi_study_run *run, const tpi_timer *timer) {
    return (double)timer->calls / (double)TPI_MAX(run->profile->meta.ranks, 1U);
}

/* A log's last row is no timer. */
static inline bool tpi_is_log_other(const tpi_profile *profile, const tpi_timer *timer) {
    return profile->meta.from_log && strcmp(timer->name, TPI_LOG_OTHER) == 0;
}

#endif
