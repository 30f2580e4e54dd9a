/* Sums over all of a job's steps, from those that were kept one by one. */
#ifndef TPI_ANALYSIS_SINGLES_H
#define TPI_ANALYSIS_SINGLES_H

#include "core/analysis/inquiry.h"

/* Whether the ranks' totals cover the same part of the run. After a kill, some may be older. */
bool tpi_totals_compare(const tpi_profile *profile);
/* The run's length, for ratios to a mean over ranks. */
double tpi_job_seconds(const tpi_profile *profile);

/* A spread of the timer, as a mean over all ranks. One that never entered it counts as 0. */
double tpi_mean_of_all(const tpi_profile *profile, const tpi_timer *timer,
                       const tpi_spread *spread);

/* Whether each stretch is the same part of the program on all ranks, and not only of the clock. */
static inline bool tpi_stretches_compare(const tpi_series *series) {
    return series->single_count > 1 && series->count;
}

/* What the mean rank waits for the one with the most. */
static inline double tpi_beyond_mean(const tpi_spread *seconds) {
    return tpi_figure(seconds->max - seconds->avg);
}

/* The stretch with the longest step after the first. NULL if the run has too few steps for one to
 * be an exception. */
const tpi_stretch *tpi_stretch_of_longest(const tpi_series *series);

/* One figure's sums over the single steps: those that stand for themselves, and the others. */
typedef struct tpi_step_sums {
    double own, sample;
    uint64_t longest; /* the run's longest step, which can stand for no other; or 0 */
} tpi_step_sums;

tpi_step_sums tpi_no_steps_yet(const tpi_series *series);

static inline bool tpi_is_sampled(const tpi_single_step *step, uint64_t longest) {
    return step->step > 1 && !step->favoured && step->step != longest;
}

static inline void tpi_step_sums_add(tpi_step_sums *sums, const tpi_single_step *step,
                                     double value) {
    *(tpi_is_sampled(step, sums->longest) ? &sums->sample : &sums->own) += value;
}

/* How many steps each of the sample stands for, going by a figure whose total is known. */
double tpi_sample_weight(const tpi_profile *profile, tpi_step_sums sums, double total);

/* Whether most of the run went to steps so long and so rare that the sample has none like them. */
bool tpi_sample_misses_most(const tpi_profile *profile);

#endif
