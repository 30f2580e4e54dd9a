#include "core/analysis/singles.h"

/* The times by which a fair sample may fall short of its part of a total. */
#define MOST_BY_CHANCE 4.0

bool tpi_totals_compare(const tpi_profile *profile) {
    const tpi_meta *meta = &profile->meta;
    return meta->complete || tpi_figure(meta->seconds.min) >= 0.95 * tpi_figure(meta->seconds.max);
}

double tpi_job_seconds(const tpi_profile *profile) {
    const tpi_spread *seconds = &profile->meta.seconds;
    return tpi_figure(tpi_totals_compare(profile) ? seconds->max : seconds->avg);
}

double tpi_mean_of_all(const tpi_profile *profile, const tpi_timer *timer,
                       const tpi_spread *spread) {
    uint64_t ranks = TPI_MAX(profile->meta.ranks, 1U);
    return tpi_figure(spread->avg) * (double)TPI_MIN(timer->ranks, ranks) / (double)ranks;
}

const tpi_stretch *tpi_stretch_of_longest(const tpi_series *series) {
    if (series->count < TPI_MANY_TIMES || strcmp(series->stretches[0].cut, TPI_CUT_BY_TIME) == 0)
        return NULL;
    const tpi_stretch *longest = &series->stretches[1];
    for (size_t i = 2; i < series->count; i++)
        if (series->stretches[i].slowest.seconds > longest->slowest.seconds)
            longest = &series->stretches[i];
    return longest;
}

tpi_step_sums tpi_no_steps_yet(const tpi_series *series) {
    const tpi_stretch *stretch = tpi_stretch_of_longest(series);
    return (tpi_step_sums){.longest = stretch ? stretch->slowest.step : 0};
}

static bool has_every_step(const tpi_series *series) {
    uint64_t numbered = 0;
    for (size_t i = 0; i < series->single_count; i++)
        numbered += series->singles[i].step != 0;
    return series->count && numbered >= series->stretches[series->count - 1].last_step &&
           numbered < series->single_count;
}

/* How many steps each of the sample stands for, by their number alone; 0 if there is no sample. */
static double counted_weight(const tpi_series *series) {
    tpi_step_sums steps = tpi_no_steps_yet(series);
    for (size_t i = 0; i < series->single_count; i++)
        tpi_step_sums_add(&steps, &series->singles[i], series->singles[i].step != 0);
    if (!series->count || steps.sample == 0)
        return 0;
    return ((double)series->stretches[series->count - 1].last_step - steps.own) / steps.sample;
}

bool tpi_sample_misses_most(const tpi_profile *profile) {
    const tpi_series *series = &profile->series;
    tpi_step_sums seconds = tpi_no_steps_yet(series);
    for (size_t i = 0; i < series->single_count; i++)
        tpi_step_sums_add(&seconds, &series->singles[i],
                          tpi_figure(series->singles[i].seconds.max));
    double weight = counted_weight(series);
    return weight > 0 && seconds.own + weight * seconds.sample < tpi_job_seconds(profile) / 3;
}

/* The jitter of short steps says nothing of long ones that the sample missed. */
double tpi_sample_weight(const tpi_profile *profile, tpi_step_sums sums, double total) {
    if (sums.sample < TPI_SMALLEST_FIGURE || has_every_step(&profile->series))
        return 1;
    double weight = (total - sums.own) / sums.sample, counted = counted_weight(&profile->series);
    return TPI_MAX(weight > MOST_BY_CHANCE * counted ? counted : weight, 1);
}
