#include "core/analysis/functions.h"

#include "base/index.h"

#include <string.h>

/* Per cent of the run's CPU time. */
#define MUCH 10.0
/* A smaller part of a function's time is left only by the rounding of saved figures. */
#define ROUNDING 1e-4

double tpi_functions_seconds(const tpi_functions *list) {
    double seconds = 0;
    for (size_t i = 0; i < list->count; i++)
        seconds += tpi_figure(list->rows[i].seconds);
    return seconds;
}

double tpi_functions_fit(const tpi_functions *list, double seconds) {
    double all = tpi_functions_seconds(list);
    return all > seconds ? seconds / all : 1;
}

/* A timer's shorter list may hold a function among its others, so the rests are cut to their sum.
 */
tpi_functions tpi_functions_untimed(tpi_pool *pool, const tpi_profile *profile) {
    const tpi_functions *run = &profile->functions;
    tpi_functions rest = {TPI_NEW(pool, tpi_function, run->count), 0};
    if (!rest.rows)
        return rest;
    tpi_index rows = {0};
    for (size_t i = 0; i < run->count; i++) {
        rest.rows[i] = run->rows[i];
        pool->failed |= tpi_index_add(&rows, 0, run->rows[i].name, i) == TPI_NONE;
    }
    double all = tpi_functions_seconds(run), untimed = all;
    for (size_t i = 0; i < profile->timer_count; i++) {
        const tpi_functions *list = &profile->timers[i].functions;
        untimed -= tpi_functions_seconds(list);
        for (size_t j = 0; j < list->count; j++) {
            size_t row = tpi_index_find(&rows, 0, list->rows[j].name);
            if (row != TPI_NONE)
                rest.rows[row].seconds -= tpi_figure(list->rows[j].seconds);
        }
    }
    tpi_index_release(&rows);
    for (size_t i = 0; untimed > ROUNDING * all && i < run->count; i++)
        if (rest.rows[i].seconds > ROUNDING * tpi_figure(run->rows[i].seconds))
            rest.rows[rest.count++] = rest.rows[i];
    double factor = tpi_functions_fit(&rest, tpi_figure(untimed));
    for (size_t i = 0; i < rest.count; i++)
        rest.rows[i].seconds = factor * tpi_figure(rest.rows[i].seconds);
    return rest;
}

static bool is_apart(const tpi_function *function) {
    return function->is_waiting ||
           strncmp(function->name, TPI_NOT_SAMPLED, strlen(TPI_NOT_SAMPLED)) == 0;
}

bool tpi_function_is_code(const tpi_function *function) {
    return !is_apart(function) && strcmp(function->name, TPI_OTHER_FUNCTIONS) != 0;
}

static tpi_line *add_line(tpi_analysis *a, tpi_sheet *sheet, const tpi_branch *branch,
                          size_t source, double whole) {
    tpi_line *line = tpi_line_add(a, sheet, branch->name, source);
    line->of[TPI_COL_MEAN] = branch->key;
    line->of[TPI_COL_SHARE] = tpi_share(branch->key, whole);
    return line;
}

tpi_sheet tpi_analyse_functions(tpi_analysis *a, const tpi_functions *list, size_t most) {
    tpi_sheet sheet = {0};
    tpi_branch *branches = TPI_NEW(&a->pool, tpi_branch, list->count);
    if (!branches)
        return sheet;
    for (size_t i = 0; i < list->count; i++)
        branches[i] =
            (tpi_branch){list->rows[i].name, TPI_NONE, .key = tpi_figure(list->rows[i].seconds)};
    tpi_ranking order = tpi_rank(&a->pool, branches, list->count, TPI_SMALLEST_FIGURE);
    double whole = tpi_functions_seconds(list);
    double least = whole * tpi_figure(a->options.threshold) / 100;
    tpi_branch other = {.name = "Other"};
    size_t folded = 0;
    for (size_t i = 0; i < order.count; i++) {
        size_t row = order.rows[i];
        const tpi_function *function = &list->rows[row];
        bool is_large = branches[row].key >= least;
        if (is_large && tpi_function_is_code(function) && (!most || sheet.count < most)) {
            add_line(a, &sheet, &branches[row], row, whole);
        } else if (!is_apart(function)) {
            other.key += branches[row].key;
            folded++;
        }
    }
    if (folded)
        add_line(a, &sheet, &other, TPI_NONE, whole)->folded = folded;
    for (size_t i = 0; i < order.count; i++)
        if (is_apart(&list->rows[order.rows[i]]) && branches[order.rows[i]].key >= least)
            add_line(a, &sheet, &branches[order.rows[i]], order.rows[i], whole);
    return sheet;
}

tpi_sheet tpi_analyse_sampled_timers(tpi_analysis *a) {
    tpi_sheet sheet = {0};
    const tpi_profile *part = &a->part;
    tpi_branch *branches = TPI_NEW(&a->pool, tpi_branch, part->timer_count);
    if (!branches || part->meta.plain)
        return sheet;
    for (size_t i = 0; i < part->timer_count; i++) {
        const tpi_timer *timer = &part->timers[i];
        bool matches = tpi_name_matches(timer->name, a->options.filter);
        branches[i] = (tpi_branch){timer->name, TPI_NONE, .key = 0};
        for (size_t j = 0; matches && j < timer->functions.count; j++)
            if (!timer->functions.rows[j].is_waiting)
                branches[i].key += tpi_figure(timer->functions.rows[j].seconds);
    }
    double whole = tpi_functions_seconds(&part->functions);
    double least = a->options.threshold > 0 ? whole * MUCH / 100 : 0;
    tpi_ranking order =
        tpi_rank(&a->pool, branches, part->timer_count, TPI_MAX(least, TPI_SMALLEST_FIGURE));
    for (size_t i = 0; i < order.count; i++)
        add_line(a, &sheet, &branches[order.rows[i]], order.rows[i], whole);
    return sheet;
}
