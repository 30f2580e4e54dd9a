/* Imbalance over ranks, step by step, and the efficiency that follows from it. */
#ifndef TPI_ANALYSIS_BALANCE_H
#define TPI_ANALYSIS_BALANCE_H

#include "core/analysis/singles.h"

/* Where a job's time went, for the mean rank: `work`, `imbalance` and `communication` add up to the
 * run. All are 0 if that is not known. */
typedef struct tpi_time_split {
    double work, imbalance, communication;
    /* The imbalance that the single steps show, the stretches, and the ranks' totals. The last two
     * hide a part of it, but also have the rare long steps that a sample misses. */
    double by_step, by_stretch, by_total;
    double sample_weight;
    uint64_t longest_step; /* see tpi_step_sums */
    bool is_vague; /* much of `communication` may be imbalance in steps that were not kept */
} tpi_time_split;

tpi_time_split tpi_weigh_balance(const tpi_profile *profile);

/* The sum of each step's maximum, less that of each step's mean, and the ratio of the two. It goes
 * by the synchronized steps, if only some were. */
typedef struct tpi_timer_loss {
    double seconds, imbalance;
} tpi_timer_loss;

tpi_timer_loss tpi_loss_of(const tpi_profile *profile, const tpi_single_timer *timer);

/* Each timer's `imbalance`, and the profile's `efficiency` over ranks. */
void tpi_derive_imbalance(tpi_inquiry *inquiry);
void tpi_derive_efficiency(tpi_inquiry *inquiry);

#endif
