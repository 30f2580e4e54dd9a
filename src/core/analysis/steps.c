/* The time of a step, over the run. */
#include "core/analysis/analysis.h"
#include "core/analysis/trend.h"

enum { LEAST_BARS = 8 };

/* Step 1 is left out, because it holds the start-up. */
tpi_step_figures tpi_analyse_steps(const tpi_profile *profile) {
    const tpi_series *series = &profile->series;
    if (series->count <= LEAST_BARS || tpi_is_cut(series))
        return (tpi_step_figures){0};
    size_t count = series->count - 1;
    tpi_step_figures figures = {.count = TPI_MIN(count, (size_t)TPI_STEP_BARS)};
    double most = 0;
    for (size_t bar = 0; bar < figures.count; bar++) {
        double seconds = 0, steps = 0;
        for (size_t i = count * bar / figures.count; i < count * (bar + 1) / figures.count; i++) {
            seconds += tpi_figure(series->stretches[i + 1].seconds.max);
            steps += tpi_steps_in(&series->stretches[i + 1]);
        }
        figures.seconds[bar] = seconds / steps;
        most = TPI_MAX(most, figures.seconds[bar]);
    }
    for (size_t bar = 0; bar < figures.count; bar++)
        figures.shares[bar] = tpi_share(figures.seconds[bar], most);
    return figures;
}
