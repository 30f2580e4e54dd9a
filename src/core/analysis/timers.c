/* The timers' figures. */
#include "core/analysis/analysis.h"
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
    line->of[TPI_COL_SHARE] = tpi_share(line->of[TPI_COL_MAX], a->whole->meta.seconds.max);
    line->of[TPI_COL_EXCLUSIVE] = tpi_mean(&timer->exclusive);
    line->of[TPI_COL_ERROR] = tpi_bound(timer->error_seconds);
    line->of[TPI_COL_EXCLUSIVE_ERROR] = tpi_bound(timer->exclusive_error_seconds);
    tpi_line_metrics(line, timer);
}

static void fill_timer(const tpi_analysis *a, tpi_line *line, const tpi_timer *timer) {
    double seconds = tpi_all_threads(timer, TPI_INCLUSIVE), calls = (double)timer->calls;
    bool differs = tpi_figure(timer->inclusive.min) < tpi_figure(timer->inclusive.max);
    fill_times(a, line, timer, timer->threads > 1 || differs);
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
    line->of[TPI_COL_CALLS] = calls;
    line->of[TPI_COL_THREADS] = (double)timer->threads;
    line->of[TPI_COL_PER_CALL] = tpi_quotient(seconds, calls);
    line->is_distorted = line->of[TPI_COL_ERROR] < 0 &&
                         seconds < DISTORTED_BELOW * tpi_figure(a->whole->meta.timer_cost) * calls;
}

/* The sum of the means that the folded rows would have shown. Each is over the threads that entered
 * that timer, so weighing them by threads would shrink a serial timer beside a parallel one. */
static void fill_other(const tpi_analysis *a, tpi_line *line, const tpi_timer *timers,
                       const tpi_outline_row *place) {
    tpi_timer sum = {.inclusive = tpi_spread_of(0, -1), .exclusive = tpi_spread_of(0, -1)};
    line->of[TPI_COL_CALLS] = 0;
    for (size_t i = 0; i < place->count; i++) {
        const tpi_timer *timer = &timers[place->branches[i]];
        line->of[TPI_COL_CALLS] += (double)timer->calls;
        sum.error_seconds = tpi_bounds_join(sum.error_seconds, timer->error_seconds);
        sum.exclusive_error_seconds =
            tpi_bounds_join(sum.exclusive_error_seconds, timer->exclusive_error_seconds);
        for (int m = 0; m < TPI_METRIC_COUNT; m++)
            if (timer->metrics[m].measured)
                sum.metrics[m] = tpi_spread_of(
                    TPI_METRIC_JOIN(m, sum.metrics[m].avg, tpi_mean(&timer->metrics[m])), -1);
    }
    fill_times(a, line, &sum, false);
}

/* Their times may be far too short, so the first few are kept from folding. */
static const bool *find_misnested(tpi_analysis *a, tpi_branch *branches) {
    bool *misnested = a->part.finding_count ? TPI_NEW(&a->pool, bool, a->part.timer_count) : NULL;
    for (size_t i = 0; misnested && i < a->part.finding_count; i++) {
        const tpi_finding *finding = &a->part.findings[i];
        if (finding->timer == TPI_NONE || strcmp(finding->kind, TPI_NESTING) != 0)
            continue;
        misnested[finding->timer] = true;
        if (i < TPI_FINDINGS_SHOWN)
            branches[finding->timer].size = __builtin_inf();
    }
    return misnested;
}

tpi_sheet tpi_analyse_timers(tpi_analysis *a, const tpi_flat *flat) {
    const tpi_timer *timers = flat ? flat->rows : a->part.timers;
    size_t count = flat ? flat->count : a->part.timer_count;
    tpi_branch *branches = tpi_timer_branches(&a->pool, timers, count, flat, a->options.sort);
    for (size_t i = 0; a->whole->meta.from_log && branches && i < count; i++)
        if (strcmp(timers[i].name, TPI_LOG_OTHER) == 0)
            branches[i].key = -1;
    const bool *misnested = flat || !branches ? NULL : find_misnested(a, branches);
    tpi_outline outline = tpi_outline_of(&a->pool, branches, count, tpi_smallest_seconds(a), 1);
    tpi_sheet sheet = {0};
    for (size_t i = 0; i < outline.count; i++) {
        const tpi_outline_row *place = &outline.places[i];
        tpi_timer timer = timers[*place->branches];
        timer.threads = flat ? a->whole->meta.ranks : timer.threads;
        tpi_line *line = tpi_line_add(a, &sheet, place->folded ? "Other" : timer.name,
                                      place->folded ? TPI_NONE : *place->branches);
        line->indent = place->indent;
        line->folded = place->folded;
        for (size_t j = 0; misnested && j < place->count; j++)
            line->is_misnested |= misnested[place->branches[j]];
        if (place->folded)
            fill_other(a, line, timers, place);
        else if (timer.calls || timer.threads)
            fill_timer(a, line, &timer);
    }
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

tpi_sheet tpi_analyse_imbalance(tpi_analysis *a) {
    tpi_sheet sheet = {0};
    for (size_t i = 0; i < a->part.timer_count; i++) {
        const tpi_spread *own = &a->part.timers[i].exclusive;
        if (own->max <= own->min)
            continue;
        tpi_line *line = tpi_line_add(a, &sheet, a->part.timers[i].name, i);
        tpi_line_spread(a, line, own, true);
        line->of[TPI_COL_ERROR] = tpi_bound(a->part.timers[i].exclusive_error_seconds);
        line->of[TPI_COL_LOST] = tpi_figure(own->max - own->avg);
        line->of[TPI_COL_SHARE] = tpi_share(line->of[TPI_COL_LOST], own->max);
    }
    return sheet;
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
