#include "core/analysis/synchronized.h"

#include "core/analysis/units.h"

#define SETTING "tiny_profiler.device_synchronize_fraction"
#define USUAL_FRACTION 0.02

double tpi_synchronized_weight(const tpi_profile *profile) {
    double kept = 0;
    for (size_t i = 0; i < profile->series.single_count; i++)
        kept += profile->series.singles[i].synchronized;
    return tpi_figure(tpi_quotient((double)profile->meta.steps - 1, kept));
}

tpi_timer *tpi_timers_as_synchronized(tpi_pool *pool, const tpi_timer *timers, size_t count) {
    tpi_timer *copy = TPI_NEW(pool, tpi_timer, count);
    for (size_t i = 0; copy && i < count; i++) {
        copy[i] = timers[i];
        if (!timers[i].metrics[TPI_SYNCHRONIZED].measured)
            continue;
        copy[i].inclusive = timers[i].metrics[TPI_SYNCHRONIZED];
        copy[i].exclusive = timers[i].metrics[TPI_SYNCHRONIZED_OWN];
        copy[i].error_seconds = copy[i].exclusive_error_seconds = 0;
    }
    return copy;
}

static void put_advice(tpi_text *text, const tpi_profile *profile) {
    double steps = (double)profile->meta.steps;
    double fraction = TPI_MAX(USUAL_FRACTION, 4 / TPI_MAX(steps, 4));
    tpi_put(text, "Times are those of launches and waits: the device was never synchronized, so a "
                  "kernel's time lands on the next timer that waits for it. ");
    if (steps < 2)
        tpi_printf(text,
                   "To see where it belongs, mark the steps with tiny_profiler.step_timer or "
                   "tp_step, and set " SETTING "=%g.",
                   USUAL_FRACTION);
    else
        tpi_printf(text, "To see where it belongs, set " SETTING "=%.2g.", fraction);
}

void tpi_put_synchronization(tpi_text *text, const tpi_profile *profile) {
    const tpi_synchronization *run = &profile->synchronization;
    if (tpi_is_never_synchronized(profile))
        put_advice(text, profile);
    if (!run->steps)
        return;
    double overlapped = tpi_mean(&run->step_seconds);
    double in_turn = tpi_figure(run->synchronized_step_seconds.avg);
    tpi_printf(text, "The device was synchronized in %llu of %llu steps. A step takes ",
               (unsigned long long)run->steps, (unsigned long long)profile->meta.steps);
    if (overlapped >= 0)
        tpi_printf(text, "%s, and ", tpi_trimmed(tpi_time_cell(overlapped)).text);
    tpi_printf(text, "%s when synchronized", tpi_trimmed(tpi_time_cell(in_turn)).text);
    if (overlapped >= 0)
        tpi_printf(text, ": overlap saves %.0f %%",
                   tpi_share(tpi_figure(in_turn - overlapped), in_turn));
    tpi_put(text, ".");
}
