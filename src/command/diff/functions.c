/* Pairs the sampled functions of two runs, and the callers that hold their heaps. */
#include "base/sort.h"
#include "command/diff/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A function is named under a cause if it has this share of that. */
#define NOTABLE 0.15
#define USUAL_HZ 100.0
enum { MOST_NAMED = 3 };

typedef struct function_tally {
    tpi_comparison *c;
    tpi_function_changes changes;
    tpi_index names;
    double whole[TPI_SIDES];
    double hidden[TPI_SIDES]; /* the most that a function can have in "(other functions)" */
} function_tally;

/* A row has either seconds or bytes. */
static void add_list(function_tally *t, int side, const tpi_functions *list, double weight) {
    double other = 0, least = INFINITY;
    for (size_t i = 0; i < list->count; i++) {
        const tpi_function *row = &list->rows[i];
        double figure = tpi_figure(row->seconds + row->at_peak_bytes);
        t->whole[side] += figure * weight;
        if (strcmp(row->name, TPI_OTHER_FUNCTIONS) == 0) {
            other += figure;
            continue;
        }
        least = row->is_waiting ? least : fmin(least, figure);
        size_t at = tpi_index_add(&t->names, 0, row->name, t->changes.count);
        if (at == t->changes.count)
            TPI_APPEND(&t->c->pool, t->changes.rows, t->changes.count,
                       (tpi_function_change){.name = row->name, .source = ""});
        if ((t->c->pool.failed |= at == TPI_NONE))
            return;
        t->changes.rows[at].change.sides[side] += figure * weight;
        if (row->estimated) /* until `finish`, the bytes that rest on samples */
            t->changes.rows[at].change.errors[side] += figure * weight;
        if (*row->source)
            t->changes.rows[at].source = row->source;
    }
    t->hidden[side] += fmin(other, least) * fabs(weight);
}

/* What one sample adds to a mean over ranks. */
static double sample_seconds(const tpi_profile *run) {
    double hz = USUAL_HZ;
    for (size_t i = 0; i < run->param_count; i++)
        if (strcmp(run->params[i].key, "tiny_profiler.sample_hz") == 0 &&
            run->params[i].value_count)
            hz = strtod(run->params[i].values[0], NULL);
    return 1 / (hz >= 1 ? hz : USUAL_HZ) / (double)TPI_MAX(run->meta.ranks, 1U);
}

static int most_changed_first(const void *left, const void *right, const void *unused) {
    const tpi_function_change *a = left, *b = right;
    (void)unused;
    if (tpi_is_within_bounds(&a->change) != tpi_is_within_bounds(&b->change))
        return tpi_is_within_bounds(&a->change) ? 1 : -1;
    if (fabs(a->change.by) != fabs(b->change.by))
        return fabs(a->change.by) > fabs(b->change.by) ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* A function's samples are a binomial draw from those of its list. */
static tpi_function_changes finish(function_tally *t, bool are_samples) {
    tpi_index_release(&t->names);
    if (t->c->pool.failed)
        return (tpi_function_changes){0};
    const tpi_profile *const *runs = t->c->options.runs;
    const double samples[] = {sample_seconds(runs[TPI_BEFORE]), sample_seconds(runs[TPI_AFTER])};
    for (size_t i = 0; i < t->changes.count; i++) {
        tpi_change *change = &t->changes.rows[i].change;
        const tpi_change tally = *change;
        *change = tpi_change_of(tpi_figure(change->sides[TPI_BEFORE]),
                                tpi_figure(change->sides[TPI_AFTER]));
        for (int side = 0; side < TPI_SIDES; side++) {
            double own = change->sides[side], one = are_samples ? samples[side] : 0;
            double rest = 1 - tpi_share(own, t->whole[side]) / 100;
            change->errors[side] =
                1.96 * sqrt(own * rest * one) + one +
                (own > 0 ? tpi_sampled_bound(tally.errors[side]) : t->hidden[side]);
        }
    }
    tpi_sort(t->changes.rows, t->changes.count, sizeof *t->changes.rows, most_changed_first, NULL);
    return t->changes;
}

static bool are_both_sampled(const tpi_comparison *c) {
    return c->options.runs[TPI_BEFORE]->functions.count &&
           c->options.runs[TPI_AFTER]->functions.count &&
           !(c->options.subtree && c->options.by_name);
}

static bool is_compared(const tpi_comparison *c, int side, size_t timer) {
    return !c->options.subtree || (timer != TPI_NONE && c->row_of[side][timer] != TPI_NONE);
}

tpi_function_changes tpi_largest_functions(tpi_function_changes all, double whole) {
    size_t count = 0;
    for (size_t i = 0; i < all.count && count < MOST_NAMED; i++)
        if (fabs(all.rows[i].change.by) >= NOTABLE * fabs(whole) &&
            !tpi_is_within_bounds(&all.rows[i].change) &&
            strcmp(all.rows[i].name, TPI_WAITING_IN_MPI) != 0 &&
            strncmp(all.rows[i].name, TPI_NOT_SAMPLED, strlen(TPI_NOT_SAMPLED)) != 0)
            all.rows[count++] = all.rows[i];
    return (tpi_function_changes){all.rows, count};
}

tpi_function_changes tpi_functions_in(tpi_comparison *c, const char *name, const char *old_name,
                                      double scale) {
    function_tally t = {.c = c};
    for (int side = 0; side < TPI_SIDES && are_both_sampled(c); side++) {
        const tpi_profile *run = c->options.runs[side];
        double weight = side == TPI_BEFORE ? scale : 1;
        bool is_all = run->meta.plain && run->timer_count == 1;
        if (!name || is_all)
            add_list(&t, side, &run->functions, weight);
        for (size_t i = 0; i < run->timer_count && !is_all; i++) {
            const char *own = run->timers[i].name;
            if (!name)
                add_list(&t, side, &run->timers[i].functions, -weight);
            else if (is_compared(c, side, i) &&
                     (strcmp(own, name) == 0 || (old_name && strcmp(own, old_name) == 0)))
                add_list(&t, side, &run->timers[i].functions, weight);
        }
    }
    return finish(&t, true);
}

tpi_function_changes tpi_callers_of(tpi_comparison *c, const tpi_site *const sites[TPI_SIDES]) {
    function_tally t = {.c = c};
    for (int side = 0; side < TPI_SIDES; side++)
        if (sites[side])
            add_list(&t, side, &sites[side]->callers, 1);
    return finish(&t, false);
}

void tpi_compare_functions(tpi_comparison *c) {
    function_tally sampled = {.c = c}, callers = {.c = c};
    for (int side = 0; side < TPI_SIDES && !(c->options.subtree && c->options.by_name); side++) {
        const tpi_profile *run = c->options.runs[side];
        if (!c->options.subtree)
            add_list(&sampled, side, &run->functions, 1);
        for (size_t i = 0; c->options.subtree && i < run->timer_count; i++)
            if (is_compared(c, side, i))
                add_list(&sampled, side, &run->timers[i].functions, 1);
        for (size_t a = 0; a < run->arena_count; a++)
            for (size_t i = 0; i < run->arenas[a].site_count; i++)
                if (is_compared(c, side, run->arenas[a].sites[i].timer))
                    add_list(&callers, side, &run->arenas[a].sites[i].callers, 1);
    }
    c->functions = finish(&sampled, true);
    c->callers = finish(&callers, false);
    /* Against a run that did not look, every function would be new. */
    if (!are_both_sampled(c))
        c->functions.count = 0;
    if (callers.whole[TPI_BEFORE] <= 0 || callers.whole[TPI_AFTER] <= 0)
        c->callers.count = 0;
}
