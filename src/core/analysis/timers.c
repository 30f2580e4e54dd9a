/* The timers' figures. */
#include "core/analysis/analysis.h"
#include "core/analysis/digest.h"
#include "core/profile/bounds.h"

#include <string.h>

/* A timer is distorted if its mean call is shorter than this many times the cost of timing it.
 * An estimated one was not timed. */
#define DISTORTED_BELOW 10.0
/* Imbalance over threads is shown from this share of the time in regions. */
#define NOTABLE_LOSS 0.05

static void fill_times(const tpi_analysis *a, tpi_line *line, const tpi_timer *timer,
                       bool is_spread) {
    tpi_line_spread(a, line, &timer->inclusive, is_spread);
    line->of[TPI_COL_SHARE] = tpi_share_of_run(a, line->of[TPI_COL_MEAN]);
    line->of[TPI_COL_EXCLUSIVE] = tpi_mean(&timer->exclusive);
    line->of[TPI_COL_ERROR] = tpi_bound(timer->error_seconds);
    line->of[TPI_COL_EXCLUSIVE_ERROR] = tpi_bound(timer->exclusive_error_seconds);
    tpi_line_metrics(line, timer);
}

/* A flat row's times count every rank already. It knows only whether some rank lacks the name. */
static tpi_timer as_entered(const tpi_analysis *a, tpi_timer timer, bool is_flat) {
    if (is_flat)
        timer.threads = timer.ranks = a->whole->meta.ranks;
    return timer;
}

static double calls_of(const tpi_timer *timer) {
    bool is_partial = timer->max_calls && timer->inclusive.min <= 0;
    return is_partial ? (double)timer->max_calls
                      : tpi_calls_per_rank((double)timer->calls, timer->ranks);
}

static tpi_timer over_all_ranks(const tpi_analysis *a, tpi_timer timer) {
    for (int m = 0; m < TPI_METRIC_COUNT; m++)
        if (m < TPI_FIRST_FURTHER || tpi_is_synchronized_metric(m))
            timer.metrics[m] =
                tpi_spread_over_all(timer.metrics[m], timer.ranks, a->whole->meta.ranks);
    return timer;
}

static void fill_timer(const tpi_analysis *a, tpi_line *line, const tpi_timer *timer) {
    double seconds = tpi_all_threads(timer, TPI_INCLUSIVE), calls = (double)timer->calls;
    tpi_timer all = over_all_ranks(a, *timer);
    bool differs = tpi_figure(all.inclusive.min) < tpi_figure(all.inclusive.max);
    fill_times(a, line, &all, timer->threads > 1 || differs);
    /* The threads' totals include their waiting, and hide a straggler that moves. */
    if (timer->thread_imbalance > 0 && (timer->ranks == 1 || timer->imbalance > 0))
        line->of[TPI_COL_IMBALANCE] = TPI_ABSENT;
    if (timer->thread_imbalance > 0 &&
        timer->openmp.lost_seconds >= NOTABLE_LOSS * timer->openmp.slowest_seconds)
        line->of[TPI_COL_THREAD_IMBALANCE] = tpi_figure(timer->thread_imbalance);
    if (tpi_figure(timer->imbalance) > 0)
        line->of[TPI_COL_IMBALANCE] =
            TPI_MAX(tpi_figure(timer->imbalance),
                    timer->threads > timer->ranks ? line->of[TPI_COL_IMBALANCE] : 0);
    line->of[TPI_COL_CALLS] = calls_of(timer);
    line->of[TPI_COL_THREADS] = (double)timer->threads;
    line->of[TPI_COL_PER_CALL] = tpi_quotient(seconds, calls);
    line->is_distorted = line->of[TPI_COL_ERROR] < 0 &&
                         seconds < DISTORTED_BELOW * tpi_figure(a->whole->meta.timer_cost) * calls;
}

/* The sum of the means that the folded rows would have shown. Each is over the threads that entered
 * that timer, so weighing them by threads would shrink a serial timer beside a parallel one. */
static void fill_other(const tpi_analysis *a, tpi_line *line, const tpi_timer *timers,
                       const tpi_outline_row *place, bool is_flat) {
    tpi_timer sum = {.inclusive = tpi_spread_of(0, -1), .exclusive = tpi_spread_of(0, -1)};
    line->of[TPI_COL_CALLS] = 0;
    for (size_t i = 0; i < place->count; i++) {
        tpi_timer all = over_all_ranks(a, as_entered(a, timers[place->branches[i]], is_flat));
        const tpi_timer *timer = &all;
        line->of[TPI_COL_CALLS] += calls_of(timer);
        sum.error_seconds = tpi_bounds_join(sum.error_seconds, timer->error_seconds);
        sum.exclusive_error_seconds =
            tpi_bounds_join(sum.exclusive_error_seconds, timer->exclusive_error_seconds);
        for (int m = 0; m < TPI_METRIC_COUNT; m++)
            if (timer->metrics[m].measured)
                sum.metrics[m] = tpi_spread_of(
                    TPI_METRIC_JOIN(m, sum.metrics[m].avg, tpi_mean(&timer->metrics[m])), -1);
    }
    /* A partial log may lack one time of a row, and the sum is then not known. */
    for (size_t i = 0; a->whole->meta.partial && i < place->count; i++)
        for (int m = 0; m < TPI_FIRST_FURTHER; m++)
            sum.metrics[m].measured &= timers[place->branches[i]].metrics[m].measured;
    fill_times(a, line, &sum, false);
}

static const bool *find_misnested(tpi_analysis *a) {
    bool *misnested = a->part.finding_count ? TPI_NEW(&a->pool, bool, a->part.timer_count) : NULL;
    for (size_t i = 0; misnested && i < a->part.finding_count; i++) {
        const tpi_finding *finding = &a->part.findings[i];
        if (finding->timer != TPI_NONE && strcmp(finding->kind, TPI_NESTING) == 0)
            misnested[finding->timer] = true;
    }
    return misnested;
}

tpi_sheet tpi_analyse_timers(tpi_analysis *a, const tpi_flat *flat) {
    const tpi_timer *timers = flat ? flat->rows : a->part.timers;
    const bool *misnested = flat ? NULL : find_misnested(a);
    tpi_digest digest = tpi_digest_timers(a, flat);
    tpi_sheet sheet = {.crowded_at = digest.crowded_at, .left_out = digest.left_out};
    for (size_t i = 0; i < digest.outline.count; i++) {
        const tpi_outline_row *place = &digest.outline.places[i];
        tpi_timer timer = as_entered(a, timers[place->last], flat);
        const char *name =
            place->folded ? "Other" : tpi_chain_name(&a->pool, digest.branches, place);
        tpi_line *line = tpi_line_add(a, &sheet, name, place->folded ? TPI_NONE : place->last);
        line->indent = place->indent;
        line->folded = place->folded;
        for (size_t j = 0; misnested && j < place->count; j++)
            line->is_misnested |= misnested[j ? place->branches[j] : place->last];
        if (place->folded)
            fill_other(a, line, timers, place, flat);
        else if (timer.calls || timer.threads)
            fill_timer(a, line, &timer);
    }
    tpi_sheet_draw(&sheet);
    return sheet;
}

void tpi_analyse_untimed(tpi_analysis *a, tpi_sheet *timers) {
    const tpi_meta *meta = &a->whole->meta;
    tpi_timer untimed = {.inclusive = meta->untimed_seconds, .exclusive = meta->untimed_seconds};
    for (size_t i = 0; i < a->whole->timer_count; i++)
        if (a->whole->timers[i].parent == TPI_NONE)
            untimed.error_seconds =
                tpi_bounds_join(untimed.error_seconds, a->whole->timers[i].error_seconds);
    untimed.exclusive_error_seconds = untimed.error_seconds;
    if (!meta->from_log && !a->options.filter)
        fill_times(a, tpi_line_add(a, timers, "(untimed)", TPI_NONE), &untimed, meta->ranks > 1);
}

/* All that a profile without `profiler_seconds` tells of it. */
static double cost_of_timers(const tpi_profile *profile) {
    double calls = 0;
    for (size_t i = 0; i < profile->timer_count; i++)
        calls += (double)profile->timers[i].calls / (double)TPI_MAX(profile->timers[i].threads, 1U);
    return calls * tpi_figure(profile->meta.timer_cost);
}

tpi_run_figures tpi_analyse_run(const tpi_profile *profile) {
    const tpi_meta *meta = &profile->meta;
    double seconds = tpi_figure(meta->seconds.max), limit = TPI_ABSENT;
    double cost =
        meta->profiler_seconds > 0 ? tpi_figure(meta->profiler_seconds) : cost_of_timers(profile);
    cost = cost > 0 ? TPI_MIN(cost, seconds) : TPI_ABSENT;
    for (size_t i = 0; i < profile->host_count; i++) {
        double own = (double)profile->hosts[i].limit_bytes;
        limit = own > 0 && (limit < 0 || own < limit) ? own : limit;
    }
    return (tpi_run_figures){
        cost, tpi_share(cost, seconds), tpi_quotient(seconds, (double)meta->steps),
        100 * tpi_quotient(tpi_mean(&meta->cpu_seconds), meta->seconds.avg), limit};
}
