/* Judges and ranks the changes between two runs. */
#include "base/error.h"
#include "command/diff/diff.h"

#include <math.h>

/* Keeps 1.0 -> 1.1 from counting as more than 10 per cent. */
static const double rounding = 1e-9;
/* A weight that keeps a timer in a ranking, behind all that have a real one. */
static const double slight = 1e-60;

static double side_figure(const tpi_comparison *c, const tpi_timer *timer, int side, int which) {
    if (!timer)
        return TPI_ABSENT;
    int time = which < TPI_FIRST_FURTHER ? which : TPI_INCLUSIVE;
    if (which != TPI_CHANGE_CALLS && tpi_lacks_time(c->options.runs[side], timer, time))
        return TPI_ABSENT;
    if (which < TPI_FIRST_FURTHER)
        return tpi_figure(timer->metrics[which].max);
    /* Two runs do not measure the same calls. */
    if (which < TPI_METRIC_COUNT)
        return which == TPI_MEASURED ||
                       (tpi_is_partly_measured(timer) && !tpi_is_synchronized_metric(which))
                   ? TPI_ABSENT
                   : tpi_most(&timer->metrics[which]);
    if (which == TPI_CHANGE_PER_STEP)
        return tpi_quotient(timer->inclusive.max, (double)c->options.runs[side]->meta.steps);
    double calls = (double)timer->calls;
    return which == TPI_CHANGE_CALLS ? calls
                                     : tpi_quotient(tpi_all_threads(timer, TPI_INCLUSIVE), calls);
}

/* The bound on a figure is that figure of a timer whose times are the bounds. */
static tpi_change change_in(const tpi_comparison *c, const tpi_timer_change *timer, int which) {
    tpi_change change = tpi_change_of(side_figure(c, timer->sides[TPI_BEFORE], TPI_BEFORE, which),
                                      side_figure(c, timer->sides[TPI_AFTER], TPI_AFTER, which));
    for (int side = 0; side < TPI_SIDES && which != TPI_CHANGE_CALLS; side++) {
        const tpi_timer *own = timer->sides[side];
        if (!own)
            continue;
        const tpi_timer bounds = {.calls = own->calls,
                                  .threads = own->threads,
                                  .inclusive = tpi_spread_of(own->error_seconds, -1),
                                  .exclusive = tpi_spread_of(own->exclusive_error_seconds, -1)};
        if (which < TPI_FIRST_FURTHER && change.sides[side] < 0)
            change.by = 0;
        change.errors[side] = tpi_figure(side_figure(c, &bounds, side, which));
    }
    return change;
}

/* `change`, with another figure in place of the one before. */
static tpi_change measured_from(const tpi_change *change, double before, double scale) {
    tpi_change moved = tpi_change_of(before, change->sides[TPI_AFTER]);
    moved.errors[TPI_BEFORE] = change->errors[TPI_BEFORE] * scale;
    moved.errors[TPI_AFTER] = change->errors[TPI_AFTER];
    return moved;
}

/* How much longer a timer may take just because the run has another number of steps. In a shorter
 * run it is expected to shrink only as far as its calls did: start-up does not shrink at all. */
static double allowance(const tpi_comparison *c, const tpi_change *calls) {
    if (!c->allows_for_steps)
        return 1;
    const tpi_profile *const *runs = c->options.runs;
    double steps = (double)runs[TPI_AFTER]->meta.steps / (double)runs[TPI_BEFORE]->meta.steps;
    return fmax(steps, calls->by < 0 ? calls->factor : 1);
}

/* Anything between the old figure and the expected one is no surprise. */
static tpi_change surprise(const tpi_change *change, double scale) {
    double before = change->sides[TPI_BEFORE], after = change->sides[TPI_AFTER];
    double nearest = fmax(fmin(before, before * scale), fmin(after, fmax(before, before * scale)));
    return measured_from(change, before < 0 ? before : nearest, nearest == before ? 1 : scale);
}

/* A timer that appeared may only wrap old code, so it counts through its parents and the total. */
static void judge(tpi_comparison *c, tpi_timer_change *timer, bool counts) {
    const tpi_timer *before = timer->sides[TPI_BEFORE], *after = timer->sides[TPI_AFTER];
    tpi_change *of = timer->of;
    for (int i = 0; i <= TPI_CHANGE_PER_STEP; i++)
        of[i] = change_in(c, timer, i);
    for (int side = 0; side < TPI_SIDES; side++)
        c->largest_bound = fmax(
            c->largest_bound, fmax(of[TPI_INCLUSIVE].errors[side], of[TPI_EXCLUSIVE].errors[side]));
    double scale = allowance(c, &of[TPI_CHANGE_CALLS]);
    double expected = tpi_figure(of[TPI_INCLUSIVE].sides[TPI_BEFORE]) * scale;
    double allowed = fmax(expected * c->options.fail_over / 100, c->options.floor_seconds);
    of[TPI_CHANGE_EXPECTED] = measured_from(&of[TPI_INCLUSIVE], expected, scale);
    of[TPI_CHANGE_SURPRISE] =
        surprise(&of[c->options.by_name ? TPI_EXCLUSIVE : TPI_INCLUSIVE], scale);
    if (before && after && !tpi_has_both(&of[TPI_INCLUSIVE])) {
        of[TPI_CHANGE_PER_CALL].by = of[TPI_CHANGE_PER_STEP].by = 0;
        of[TPI_CHANGE_EXPECTED] = of[TPI_INCLUSIVE];
    }
    if (before && after && !tpi_has_both(&of[TPI_CHANGE_SURPRISE]))
        of[TPI_CHANGE_SURPRISE].by = 0;
    double least_growth = of[TPI_CHANGE_EXPECTED].by - tpi_change_bound(&of[TPI_CHANGE_EXPECTED]);
    timer->fails =
        c->options.gate && counts && before && after && least_growth > allowed * (1 + rounding);
    c->failures += timer->fails;
}

/* A change that may be only the error of estimates comes after the others. */
static double size_of(const tpi_change *change) {
    return fabs(change->by) * (tpi_is_within_bounds(change) ? slight : 1);
}

/* The seconds that the change per step explains or, failing that, the change per call. */
static double rate_weight(const tpi_comparison *c, const tpi_change *of) {
    const tpi_change *step = &of[TPI_CHANGE_PER_STEP], *call = &of[TPI_CHANGE_PER_CALL];
    double weight = fmin(step->sides[TPI_BEFORE], step->sides[TPI_AFTER]) >= 0
                        ? size_of(step) * (double)c->options.runs[TPI_AFTER]->meta.steps
                    : call->sides[TPI_BEFORE] >= 0
                        ? size_of(call) * of[TPI_CHANGE_CALLS].sides[TPI_AFTER]
                        : 0;
    return weight > 0 || of[TPI_INCLUSIVE].by != 0 ? weight + slight : 0;
}

/* The kernel's figures never repeat, so only a large change in a timer that matters is news. */
static bool is_news(const tpi_comparison *c, const tpi_change *of, int metric) {
    static const double least[] = {
        [TPI_SECONDS] = 0.02, [TPI_BYTES] = 1 << 20, [TPI_NUMBER] = 1000, [TPI_RATIO] = 0};
    const double *sides = of[metric].sides, *times = of[TPI_INCLUSIVE].sides;
    const double *runs = c->total.of[TPI_INCLUSIVE].sides;
    double by = fabs(of[metric].by);
    return by >= least[tpi_metrics[metric].unit] &&
           by >= 0.2 * fmax(sides[TPI_BEFORE], sides[TPI_AFTER]) &&
           fmax(times[TPI_BEFORE], times[TPI_AFTER]) >=
               0.01 * fmin(runs[TPI_BEFORE], runs[TPI_AFTER]);
}

/* 0 leaves the timer out. */
static double weight_in(const tpi_comparison *c, const tpi_timer_change *timer, int ranking) {
    const tpi_change *of = timer->of;
    if (ranking == TPI_RANK_ALL)
        return size_of(&of[TPI_EXCLUSIVE]) + slight;
    if (!timer->sides[TPI_BEFORE] || !timer->sides[TPI_AFTER])
        return ranking == (timer->sides[TPI_AFTER] ? TPI_RANK_APPEARED : TPI_RANK_WENT)
                   ? fabs(of[TPI_INCLUSIVE].by) + slight
                   : 0;
    /* A parent whose own time is unchanged comes after every timer whose time did change. */
    if (ranking == TPI_EXCLUSIVE && of[TPI_EXCLUSIVE].by == 0)
        return fabs(of[TPI_INCLUSIVE].by) * slight;
    if (ranking >= TPI_FIRST_FURTHER && ranking < TPI_METRIC_COUNT && !is_news(c, of, ranking))
        return 0;
    if (ranking <= TPI_RANK_BY_CALLS)
        return fmin(of[ranking].sides[TPI_BEFORE], of[ranking].sides[TPI_AFTER]) < 0
                   ? 0
                   : size_of(&of[ranking]);
    if (ranking == TPI_RANK_BY_RATE)
        return rate_weight(c, of);
    return ranking == TPI_RANK_FAILURES && timer->fails ? of[TPI_CHANGE_EXPECTED].by : 0;
}

static void judge_and_rank(tpi_comparison *c) {
    /* A subtree's total is one of its timers, and fails as that. */
    judge(c, &c->total, !c->options.subtree);
    for (size_t i = 0; i < c->timer_count; i++)
        judge(c, &c->timers[i], true);
    tpi_branch *branches = TPI_NEW(&c->pool, tpi_branch, c->timer_count);
    for (int ranking = TPI_EXCLUSIVE; branches && ranking < TPI_RANKINGS; ranking++) {
        for (size_t i = 0; i < c->timer_count; i++)
            branches[i] = (tpi_branch){"", TPI_NONE, weight_in(c, &c->timers[i], ranking), 0};
        c->rankings[ranking] =
            tpi_rank(&c->pool, branches, c->timer_count, slight * TPI_SMALLEST_FIGURE);
    }
}

/* A check of nothing must not pass. */
static bool has_inclusive_times(const tpi_comparison *c) {
    bool has_any = tpi_has_both(&c->total.of[TPI_INCLUSIVE]);
    for (size_t i = 0; i < c->timer_count; i++)
        has_any |= tpi_has_both(&c->timers[i].of[TPI_INCLUSIVE]);
    return has_any;
}

tp_status tpi_compare_runs(const tpi_compare_options *options, tpi_comparison *out) {
    const tpi_meta *before = &options->runs[TPI_BEFORE]->meta;
    const tpi_meta *after = &options->runs[TPI_AFTER]->meta;
    *out = (tpi_comparison){
        .options = *options,
        .total = {options->subtree ? options->subtree : "whole run", .parent = TPI_NONE},
        .allows_for_steps =
            !options->totals && before->steps && after->steps && before->steps != after->steps};
    for (int side = 0; side < TPI_SIDES; side++) {
        const tpi_meta *meta = &options->runs[side]->meta;
        out->total.sides[side] = tpi_kept_timer(
            out, (tpi_timer){
                     .metrics = {[TPI_INCLUSIVE] = meta->seconds, [TPI_CPU] = meta->cpu_seconds}});
    }
    out->options.by_name |= before->from_log || after->from_log || tpi_has_excerpt(out);
    tp_status status = out->options.by_name ? tpi_match_names(out) : tpi_match_paths(out);
    if (status != TP_OK)
        return status;
    if (!out->pool.failed) {
        judge_and_rank(out);
        if (options->gate && !has_inclusive_times(out))
            return TPI_FAIL(TP_BAD_VALUE,
                            "--fail-over has nothing to check: a partial log lacks the total time, "
                            "and has no inclusive time that the other run has");
        tpi_reach_verdict(out);
        tpi_compare_findings(out);
        tpi_compare_memory(out);
        tpi_compare_functions(out);
        out->verdict.memory = tpi_memory_verdict(out);
        tpi_compare_settings(out);
    }
    return out->pool.failed ? TPI_FAIL(TP_NO_MEMORY, "out of memory") : TP_OK;
}
