/* The order and the "Other" rows of AMReX's tables, which differ from the tree's. */
#include "core/analysis/analysis.h"

#include <string.h>

/* A log's rounding makes ties of what was in order, so its rows keep their places. */
static tpi_branch branch_of(const tpi_analysis *a, const char *name, double key) {
    return (tpi_branch){a->whole->meta.from_log ? "" : name, TPI_NONE, key, 0};
}

static tpi_ranking rank_timers(tpi_analysis *a, const tpi_flat *flat, int metric) {
    tpi_branch *branches = TPI_NEW(&a->pool, tpi_branch, flat->count);
    for (size_t i = 0; branches && i < flat->count; i++)
        branches[i] = branch_of(a, flat->rows[i].name, tpi_most(&flat->rows[i].metrics[metric]));
    return tpi_rank(&a->pool, branches, flat->count, 0);
}

static double per_cent(const tpi_analysis *a, double seconds) {
    double run = tpi_figure(a->whole->meta.seconds.max);
    return seconds * ((run > 0 ? 100 : 0) / TPI_MAX(run, TPI_SMALLEST_FIGURE));
}

/* AMReX adds up minima and maxima too. */
static void add_row(const tpi_analysis *a, tpi_line *line, const tpi_timer *row, int metric) {
    const tpi_spread *seconds = &row->metrics[metric];
    uint64_t calls = row->calls / TPI_MAX(a->whole->meta.ranks, 1U);
    const double parts[] = {[TPI_COL_MIN] = seconds->min,
                            [TPI_COL_MEAN] = seconds->avg,
                            [TPI_COL_MAX] = seconds->max,
                            [TPI_COL_CALLS] = (double)calls};
    for (size_t column = 0; column < TPI_COUNT(parts); column++)
        line->of[column] = TPI_MAX(line->of[column], 0) + tpi_figure(parts[column]);
    line->of[TPI_COL_SHARE] = per_cent(a, line->of[TPI_COL_MAX]);
}

/* Marks a log's own "Other". Then rows fold, from the smallest up, while their sum stays below the
 * threshold, unless that would be only one. */
static void fold(const tpi_analysis *a, const tpi_flat *flat, tpi_ranking order, bool *folded) {
    double sum = 0;
    size_t count = 0, last = 0;
    for (size_t i = 0; i < flat->count && a->whole->meta.from_log; i++)
        if ((folded[i] = strcmp(flat->rows[i].name, TPI_LOG_OTHER) == 0))
            sum += tpi_figure(flat->rows[i].inclusive.max);
    for (size_t i = order.count; i-- > 0;) {
        size_t row = order.rows[i];
        if (folded[row])
            continue;
        sum += tpi_figure(flat->rows[row].inclusive.max);
        if (per_cent(a, sum) >= a->options.threshold)
            break;
        folded[last = row] = true;
        count++;
    }
    if (count == 1)
        folded[last] = false;
}

tpi_flat tpi_flat_as_amrex(tpi_analysis *a, const tpi_flat *flat) {
    bool has_own_timers = false;
    for (size_t i = 0; i < a->whole->flat.count; i++)
        has_own_timers |= !a->whole->flat.rows[i].is_mpi;
    if (!has_own_timers || !flat->count || !flat->rows->exclusive_with_mpi.measured)
        return *flat;
    tpi_flat own = {TPI_NEW(&a->pool, tpi_timer, flat->count), 0};
    for (const tpi_timer *row = flat->rows; own.rows && row < flat->rows + flat->count; row++) {
        if (row->is_mpi)
            continue;
        own.rows[own.count] = *row;
        if (row->exclusive_with_mpi.measured)
            own.rows[own.count].exclusive = row->exclusive_with_mpi;
        own.count++;
    }
    return own;
}

void tpi_analyse_as_amrex(tpi_analysis *a, const tpi_flat *flat, tpi_sheet sheets[2]) {
    bool *folded = TPI_NEW(&a->pool, bool, flat->count);
    sheets[TPI_INCLUSIVE] = sheets[TPI_EXCLUSIVE] = (tpi_sheet){0};
    for (int m = TPI_INCLUSIVE; folded && m <= TPI_EXCLUSIVE; m++) {
        tpi_ranking order = rank_timers(a, flat, m);
        if (m == TPI_INCLUSIVE)
            fold(a, flat, order, folded);
        for (size_t i = 0; i < order.count; i++) {
            size_t row = order.rows[i];
            if (!folded[row])
                add_row(a, tpi_line_add(a, &sheets[m], flat->rows[row].name, row), &flat->rows[row],
                        m);
        }
        tpi_line *other = NULL;
        for (size_t row = 0; row < flat->count; row++) {
            if (!folded[row] || (a->whole->meta.partial && !flat->rows[row].metrics[m].measured))
                continue;
            other = other ? other : tpi_line_add(a, &sheets[m], TPI_LOG_OTHER, TPI_NONE);
            add_row(a, other, &flat->rows[row], m);
        }
    }
}

tpi_ranking tpi_rank_names(tpi_analysis *a, const tpi_arena_figures *arena) {
    tpi_branch *branches = TPI_NEW(&a->pool, tpi_branch, arena->flat_count);
    for (size_t i = 0; branches && i < arena->flat_count; i++) {
        const tpi_usage *usage = &arena->flat[i].usage;
        double peak = tpi_figure(usage->peak_bytes.max);
        bool is_used = usage->allocs || usage->frees || peak > 0;
        branches[i] = branch_of(a, arena->flat[i].name,
                                !is_used                  ? -1
                                : a->whole->meta.from_log ? 0
                                                          : peak);
    }
    return tpi_rank(&a->pool, branches, arena->flat_count, 0);
}
