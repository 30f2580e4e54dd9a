#include "command/diff/pace.h"

#include "command/diff/ledger.h"

/* The time before of a timer and all that is in it. */
typedef struct subtree_time {
    double as_it_ran, for_later_steps;
} subtree_time;

/* Each part follows the steps as it does in the verdict: start-up not at all, a step in full. */
static const subtree_time *scale_subtrees(tpi_comparison *c) {
    const tpi_entry *entries = tpi_ledger_of(c).entries;
    subtree_time *times = entries ? TPI_NEW(&c->pool, subtree_time, c->timer_count + 1) : NULL;
    for (size_t i = c->timer_count; times && i--;) {
        double own = tpi_figure(c->timers[i].of[TPI_EXCLUSIVE].sides[TPI_BEFORE]);
        times[i].as_it_ran += own;
        times[i].for_later_steps += own * entries[i].scale;
        size_t parent = c->timers[i].parent;
        if (parent == TPI_NONE)
            continue;
        times[parent].as_it_ran += times[i].as_it_ran;
        times[parent].for_later_steps += times[i].for_later_steps;
    }
    return times;
}

static double growth_of(const tpi_change *time, subtree_time before) {
    double scale = before.as_it_ran > 0 ? before.for_later_steps / before.as_it_ran : 1;
    tpi_change change = tpi_change_of(time->sides[TPI_BEFORE] * scale, time->sides[TPI_AFTER]);
    change.errors[TPI_BEFORE] = time->errors[TPI_BEFORE] * scale;
    change.errors[TPI_AFTER] = time->errors[TPI_AFTER];
    double growth = 100 * (change.factor - 1);
    return change.factor < 0 || tpi_is_within_bounds(&change) || __builtin_fabs(growth) < 0.05
               ? 0
               : growth;
}

const double *tpi_growths_at_same_steps(tpi_comparison *c) {
    const subtree_time *times = scale_subtrees(c);
    double *growths = times ? TPI_NEW(&c->pool, double, c->timer_count + 1) : NULL;
    int figure = c->options.by_name ? TPI_EXCLUSIVE : TPI_INCLUSIVE;
    for (size_t i = 0; growths && i < c->timer_count; i++)
        growths[i] = growth_of(&c->timers[i].of[figure], times[i]);
    return growths;
}
