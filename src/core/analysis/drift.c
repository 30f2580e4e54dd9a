#include "core/analysis/drift.h"

#include "core/analysis/trend.h"

#include <string.h>

/* A shared machine can change its speed by more than SLOWER for a while. So a change that is not
 * steady must be larger, or must last. */
#define SLOWER 1.35
#define MUCH_SLOWER 1.9
#define LASTING_SECONDS 5.0

/* A stall from outside looks like a slow step, but is mostly short. So the shorter the loss, the
 * more times the usual it must be: 40 times for a second, and 10 from four seconds on. */
#define SLOW_STEP_TIMES 10.0
#define SLOW_STEP_TIMES_SECONDS 40.0
#define SLOW_STEP_SECONDS 0.15
#define SLOW_STEP_SHARE 0.03
enum { WARM_UP_STEPS = 5 };

/* A slowdown that is too late for the last quarter's median: so many last stretches, each so many
 * times as slow as the first quarter. */
enum { LATE_STRETCHES = 4 };
#define LATE_SLOWER 4.0

/* Each stretch's time for a step, without its slowest one and without waits for a CPU. The rank
 * that waited least for one is that which worked, and did not spin. NULL if memory ran out. */
static double *usual_steps(tpi_inquiry *inquiry) {
    const tpi_series *series = &inquiry->profile->series;
    double *usual = TPI_NEW(&inquiry->scratch, double, series->count);
    for (size_t i = 0; usual && i < series->count; i++) {
        const tpi_stretch *stretch = &series->stretches[i];
        double steps = tpi_steps_in(stretch), queued = tpi_figure(stretch->queued_seconds.min);
        double seconds =
            tpi_figure(stretch->seconds.max) - tpi_figure(stretch->synchronizing_seconds.avg);
        if (steps > 2 && stretch->slowest.step) {
            seconds -= tpi_figure(stretch->slowest.seconds);
            queued = tpi_figure(queued - tpi_figure(stretch->slowest.queued_seconds));
            steps--;
        }
        usual[i] = tpi_figure(seconds - queued) / steps;
    }
    return usual;
}

/* Medians alone are fooled by steps of two kinds that take turns, and means alone by a plot file.
 * Warm-up can spoil the first mean. */
static bool slows_down(const tpi_inquiry *inquiry, const tpi_trend *trend, double lost) {
    size_t last = trend->parts - 1;
    double factor = tpi_quotient(trend->medians[last], trend->medians[0]);
    double in_mean = tpi_quotient(trend->means[last], TPI_MIN(trend->means[0], trend->means[1]));
    if (factor < SLOWER || in_mean < (1 + SLOWER) / 2 || !tpi_is_costly(inquiry, lost))
        return false;
    if (tpi_is_cut(&inquiry->profile->series))
        return factor >= MUCH_SLOWER && tpi_rises_steadily(trend);
    return factor >= MUCH_SLOWER || lost >= LASTING_SECONDS || tpi_rises_steadily(trend);
}

static double late_level(const tpi_series *series, const double *values) {
    double least = values[series->count - 1];
    for (size_t i = series->count - LATE_STRETCHES; i < series->count; i++)
        least = TPI_MIN(least, values[i]);
    return least;
}

static bool slows_late(const tpi_inquiry *inquiry, const double *usual, const tpi_trend *trend,
                       double lost) {
    const tpi_series *series = &inquiry->profile->series;
    double before = TPI_MAX(trend->medians[0], TPI_MIN(trend->means[0], trend->means[1]));
    return !tpi_is_cut(series) && late_level(series, usual) >= LATE_SLOWER * before &&
           tpi_is_costly(inquiry, lost);
}

/* A call's wait grows on all ranks but the slow one, whatever the cause. */
static size_t grower(tpi_inquiry *inquiry, double rise, bool is_late) {
    const tpi_series *series = &inquiry->profile->series;
    const bool *is_mpi = tpi_mpi_rows(inquiry);
    double *amounts = TPI_NEW(&inquiry->scratch, double, inquiry->profile->timer_count);
    double *rates = TPI_NEW(&inquiry->scratch, double, series->count);
    if (!is_mpi || !amounts || !rates)
        return TPI_NONE;
    for (size_t t = 0; t < series->timer_count; t++) {
        const tpi_track *track = &series->timers[t];
        for (size_t i = 0; i < series->count; i++)
            rates[i] =
                tpi_figure(is_mpi[track->timer] ? track->values[i].min : track->values[i].max) /
                tpi_steps_in(&series->stretches[i]);
        tpi_trend trend = tpi_trend_of(inquiry, rates);
        amounts[track->timer] =
            is_late ? late_level(series, rates) - trend.medians[0] : tpi_trend_rise(&trend);
    }
    return tpi_deepest_cause(inquiry, amounts, rise);
}

/* Compares the first third of the synchronized steps with the last. */
static size_t synchronized_grower(tpi_inquiry *inquiry, double rise) {
    const tpi_series *series = &inquiry->profile->series;
    const bool *is_mpi = tpi_mpi_rows(inquiry);
    double *amounts = TPI_NEW(&inquiry->scratch, double, inquiry->profile->timer_count);
    size_t *steps = TPI_NEW(&inquiry->scratch, size_t, series->single_count), count = 0;
    if (!is_mpi || !amounts || !steps)
        return TPI_NONE;
    for (size_t i = 0; i < series->single_count; i++)
        if (series->singles[i].synchronized)
            steps[count++] = i;
    size_t third = (count + 1) / 3;
    double whole = 0;
    for (size_t i = 0; i < third; i++) {
        size_t early = steps[i], late = steps[count - 1 - i];
        whole += series->singles[late].seconds.max - series->singles[early].seconds.max;
        for (size_t t = 0; t < series->single_timer_count; t++) {
            size_t row = series->single_timers[t].timer;
            const tpi_single_time *times = series->single_timers[t].times;
            amounts[row] += is_mpi[row] ? times[late].on_slow_rank - times[early].on_slow_rank
                                        : times[late].max - times[early].max;
        }
    }
    return whole > (double)third * rise / 4 ? tpi_deepest_cause(inquiry, amounts, whole) : TPI_NONE;
}

void tpi_find_slowdown(tpi_inquiry *inquiry) {
    const tpi_series *series = &inquiry->profile->series;
    const double *usual = usual_steps(inquiry);
    tpi_trend trend = usual ? tpi_trend_of(inquiry, usual) : (tpi_trend){0};
    if (!trend.parts || strcmp(series->stretches[0].cut, TPI_CUT_BY_TIME) == 0)
        return;
    size_t few = TPI_MAX(series->count / 16, 3U);
    double first = TPI_MIN(tpi_median(inquiry, usual, 1, 1 + few), trend.medians[0]);
    double last = TPI_MAX(tpi_median(inquiry, usual, series->count - few, series->count),
                          trend.medians[trend.parts - 1]);
    double lost = 0;
    for (size_t i = 1; i < series->count; i++)
        lost += tpi_figure(TPI_MIN(usual[i], last) - first) * tpi_steps_in(&series->stretches[i]);
    bool is_late = !slows_down(inquiry, &trend, lost);
    if (is_late && !slows_late(inquiry, usual, &trend, lost))
        return;
    double rise = is_late ? late_level(series, usual) - trend.medians[0] : tpi_trend_rise(&trend);
    size_t cause = tpi_has_unsynchronized_steps(inquiry->profile)
                       ? synchronized_grower(inquiry, rise)
                       : grower(inquiry, rise, is_late);
    tpi_find(inquiry, (tpi_finding){NULL, TPI_SLOWDOWN, cause, -1, .seconds = lost},
             "%s from %s to %s, which costs %s.%s%s%s",
             tpi_is_cut(series) ? "The time between collectives grows" : "Steps slow",
             TPI_TIME_WORDS(first), TPI_TIME_WORDS(last), TPI_TIME_WORDS(lost),
             cause == TPI_NONE ? "" : " ", tpi_path_words(inquiry, cause),
             cause == TPI_NONE ? "" : " grows the most.");
}

static double own_seconds(const tpi_slow_step *slow) {
    return tpi_figure(tpi_figure(slow->seconds) - tpi_figure(slow->queued_seconds));
}

/* Whether it is one of a kind that comes back, as a plot file does. Two are not, if their distance
 * would have given a third. */
static bool recurs(const tpi_series *series, const tpi_slow_step *slow) {
    uint64_t last = series->stretches[series->count - 1].last_step, twin = 0;
    for (size_t i = 0; i < series->count; i++) {
        const tpi_slow_step *other = &series->stretches[i].slowest;
        if (other == slow || other->step <= WARM_UP_STEPS || other->timer != slow->timer ||
            4 * own_seconds(other) < own_seconds(slow))
            continue;
        if (twin)
            return true;
        twin = other->step;
    }
    uint64_t early = TPI_MIN(twin, slow->step), late = TPI_MAX(twin, slow->step);
    return twin && early <= late - early + WARM_UP_STEPS && late - early > last - late;
}

/* The same, by the timer's other calls under any parent. So it sees the plot file of step 0. */
static bool is_usual_for_timer(const tpi_profile *profile, const tpi_slow_step *slow) {
    double seconds = 0, calls = 0, excess = tpi_figure(slow->excess_seconds);
    for (size_t i = 0; slow->timer != TPI_NONE && i < profile->timer_count; i++) {
        const tpi_timer *timer = &profile->timers[i];
        if (timer->threads && strcmp(timer->name, profile->timers[slow->timer].name) == 0) {
            seconds += tpi_figure(timer->inclusive.max);
            calls += (double)timer->calls / (double)timer->threads;
        }
    }
    return calls >= 2 && excess > 0 && 4 * (seconds - excess) >= excess * (calls - 1);
}

/* The first steps warm up, and the last one often writes the results. */
void tpi_find_slow_steps(tpi_inquiry *inquiry) {
    const tpi_profile *profile = inquiry->profile;
    const tpi_series *series = &profile->series;
    const double *usual = series->count && !tpi_is_cut(series) ? usual_steps(inquiry) : NULL;
    for (size_t i = 1; usual && i < series->count; i++) {
        const tpi_slow_step *slow = &series->stretches[i].slowest;
        double least = TPI_MAX(SLOW_STEP_SECONDS, SLOW_STEP_SHARE * profile->meta.seconds.max);
        if (own_seconds(slow) < least || slow->step <= WARM_UP_STEPS ||
            (profile->meta.complete &&
             slow->step == series->stretches[series->count - 1].last_step))
            continue;
        double nearby =
            tpi_median(inquiry, usual, i - TPI_MIN(i - 1, 4U), TPI_MIN(i + 5, series->count));
        double lost = own_seconds(slow) - nearby, times = tpi_quotient(own_seconds(slow), nearby);
        if (lost < least || times < SLOW_STEP_TIMES || times * lost < SLOW_STEP_TIMES_SECONDS ||
            recurs(series, slow) || is_usual_for_timer(profile, slow))
            continue;
        size_t cause = tpi_has_unsynchronized_steps(profile) ? TPI_NONE : slow->timer;
        tpi_find(inquiry,
                 (tpi_finding){NULL, TPI_SLOW_STEP, cause,
                               profile->meta.ranks > 1 ? slow->rank : -1, slow->step, lost},
                 "Step %llu took %s, %.0fx the usual%s%s.", (unsigned long long)slow->step,
                 TPI_TIME_WORDS(slow->seconds), tpi_quotient(tpi_figure(slow->seconds), nearby),
                 cause == TPI_NONE ? "" : ", most in ", tpi_path_words(inquiry, cause));
    }
}
