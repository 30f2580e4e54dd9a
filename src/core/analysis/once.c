#include "core/analysis/once.h"

#include "core/analysis/singles.h"
#include "core/analysis/trend.h"

#include <string.h>

#define LONGEST_STALL 4.0
/* One rank may read the input and write the results for up to these. */
#define ENDS_SECONDS 1.0
#define ENDS_SHARE (1.0 / 3)

/* Where no steps are marked, the one long part may be the program's main work. */
bool tpi_is_excused(const tpi_inquiry *inquiry, double seconds) {
    const tpi_profile *profile = inquiry->profile;
    for (size_t i = 0; i < profile->finding_count; i++)
        if (strcmp(profile->findings[i].kind, TPI_SLOW_STEP) == 0 &&
            2 * profile->findings[i].seconds > seconds)
            return true;
    return seconds < LONGEST_STALL &&
           (profile->meta.steps >= TPI_MANY_TIMES || 2 * seconds < tpi_job_seconds(profile));
}

static double beyond_usual(tpi_inquiry *inquiry, const tpi_stretch *longest) {
    const tpi_series *series = &inquiry->profile->series;
    double *slowest = TPI_NEW(&inquiry->scratch, double, series->count);
    for (size_t i = 0; slowest && i < series->count; i++)
        slowest[i] = tpi_figure(series->stretches[i].slowest.seconds);
    return slowest ? tpi_figure(longest->slowest.seconds -
                                tpi_median(inquiry, slowest, 1, series->count))
                   : 0;
}

tpi_lost_once tpi_weigh_lost_once(tpi_inquiry *inquiry) {
    const tpi_series *series = &inquiry->profile->series;
    const tpi_stretch *longest = tpi_stretch_of_longest(series);
    tpi_lost_once lost = {0};
    if (!longest)
        return lost;
    for (size_t i = 0; i < series->single_count; i++)
        if (series->singles[i].step <= 1)
            *(series->singles[i].step ? &lost.at_start : &lost.at_end) =
                tpi_beyond_mean(&series->singles[i].work_seconds);
    if (lost.at_start + lost.at_end <
        TPI_MIN(ENDS_SECONDS, ENDS_SHARE * tpi_job_seconds(inquiry->profile)))
        lost.imbalance = lost.at_start + lost.at_end;
    double delay = beyond_usual(inquiry, longest);
    if (longest->work_seconds.measured && tpi_is_excused(inquiry, delay)) {
        double uneven = TPI_MIN(delay, tpi_beyond_mean(&longest->work_seconds));
        lost.imbalance += uneven;
        lost.communication =
            TPI_MIN(delay - uneven, tpi_figure(longest->seconds.avg - longest->work_seconds.max));
    }
    return lost;
}
