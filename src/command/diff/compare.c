#include "command/diff/compare.h"

#include "base/error.h"
#include "base/sort.h"
#include "command/diff/parts.h"

#include <math.h>

/* Keeps 1.0 -> 1.1 from counting as more than 10 per cent. */
static const double rounding = 1e-9;

/* How much longer a timer may take just because the run has another number of steps. In a shorter
 * run it is expected to shrink only as far as its calls did: start-up does not shrink at all. */
static double allowance(const tpi_comparison *c, const tpi_timer_change *timer) {
    if (!c->allows_for_steps)
        return 1;
    const tpi_profile *const *runs = c->options.runs;
    double steps = (double)runs[TPI_AFTER]->meta.steps / (double)runs[TPI_BEFORE]->meta.steps;
    uint64_t before = timer->sides[TPI_BEFORE].calls, after = timer->sides[TPI_AFTER].calls;
    return fmax(steps, after < before ? (double)after / (double)before : 1);
}

/* A timer that appeared may only wrap old code, so it counts through its parents and the total. */
static void judge(tpi_comparison *c, tpi_timer_change *timer, bool counts) {
    const tpi_timing *before = &timer->sides[TPI_BEFORE], *after = &timer->sides[TPI_AFTER];
    timer->expected = before->inclusive * allowance(c, timer);
    double allowed = fmax(timer->expected * c->options.fail_over / 100, c->options.floor_seconds);
    timer->fails = c->options.gate && counts && before->present && after->present &&
                   after->inclusive - timer->expected > allowed * (1 + rounding);
    c->failures += timer->fails;
}

static int by_change(const void *first, const void *second, const void *context) {
    const tpi_timer_change *timers = context;
    size_t a = *(const size_t *)first, b = *(const size_t *)second;
    double x = fabs(timers[a].sides[TPI_AFTER].exclusive - timers[a].sides[TPI_BEFORE].exclusive);
    double y = fabs(timers[b].sides[TPI_AFTER].exclusive - timers[b].sides[TPI_BEFORE].exclusive);
    return x != y ? (x < y) - (x > y) : (a > b) - (a < b);
}

static void judge_and_rank(tpi_comparison *c) {
    /* A subtree's total is one of its timers, and fails as that. */
    judge(c, &c->total, !c->options.subtree);
    c->ranking = TPI_NEW(&c->pool, size_t, c->timer_count);
    if (!c->ranking)
        return;
    for (size_t i = 0; i < c->timer_count; i++) {
        judge(c, &c->timers[i], true);
        c->ranking[i] = i;
    }
    tpi_sort(c->ranking, c->timer_count, sizeof *c->ranking, by_change, c->timers);
}

tp_status tpi_compare_runs(const tpi_compare_options *options, tpi_comparison *out) {
    const tpi_meta *before = &options->runs[TPI_BEFORE]->meta;
    const tpi_meta *after = &options->runs[TPI_AFTER]->meta;
    *out =
        (tpi_comparison){.options = *options,
                         .total = {.name = options->subtree ? options->subtree : "whole run",
                                   .parent = TPI_NONE,
                                   .sides = {{.present = true, .inclusive = before->seconds.max},
                                             {.present = true, .inclusive = after->seconds.max}}},
                         .allows_for_steps = !options->totals && before->steps && after->steps &&
                                             before->steps != after->steps};
    out->options.by_name |= before->from_log || after->from_log;
    tpi_timer_rows rows = {0};
    tp_status status = out->options.by_name ? tpi_match_names(out) : tpi_match_paths(out, &rows);
    if (status != TP_OK)
        return status;
    if (!out->pool.failed) {
        judge_and_rank(out);
        tpi_compare_memory(out, &rows);
        tpi_compare_settings(out);
    }
    if (out->pool.failed)
        return TPI_FAIL(TP_NO_MEMORY, "out of memory");
    return TP_OK;
}

void tpi_comparison_release(tpi_comparison *comparison) {
    tpi_pool_release(&comparison->pool);
    *comparison = (tpi_comparison){0};
}

size_t tpi_comparison_path(const tpi_comparison *comparison, size_t timer,
                           const char *names[TPI_MAX_DEPTH]) {
    size_t depth = 0;
    for (size_t at = timer; at != TPI_NONE && depth < TPI_MAX_DEPTH; depth++)
        at = comparison->timers[at].parent;
    for (size_t i = depth; i--; timer = comparison->timers[timer].parent)
        names[i] = comparison->timers[timer].name;
    return depth;
}
