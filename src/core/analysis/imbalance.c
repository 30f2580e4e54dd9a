/* The timers in which some ranks or threads take longer than the rest. */
#include "core/analysis/analysis.h"
#include "core/analysis/inquiry.h"

static tpi_spread own_time(const tpi_analysis *a, const tpi_timer *timer) {
    return tpi_spread_over_all(timer->exclusive, timer->ranks, a->whole->meta.ranks);
}

/* The profile's ratio is of inclusive time, so a timer's own loss is what its children's leave. The
 * totals hide a slow rank that changes, but they give a floor. */
static void weigh_losses(const tpi_analysis *a, tpi_branch *branches) {
    const tpi_timer *timers = a->part.timers;
    for (size_t i = 0; i < a->part.timer_count; i++) {
        const tpi_timer *timer = &timers[i];
        double mean = tpi_spread_over_all(timer->inclusive, timer->ranks, a->whole->meta.ranks).avg;
        double lost = tpi_figure(timer->imbalance - 1) * tpi_figure(mean);
        branches[i] = (tpi_branch){timer->name, TPI_NONE, lost, 0};
        if (timer->parent != TPI_NONE)
            branches[timer->parent].key -= lost;
    }
    for (size_t i = 0; i < a->part.timer_count; i++) {
        tpi_spread own = own_time(a, &timers[i]);
        double most = tpi_figure(own.avg) * tpi_figure((double)a->whole->meta.ranks - 1);
        double by_total = own.max > own.min ? tpi_figure(own.max - own.avg) : 0;
        branches[i].key = TPI_MAX(TPI_MIN(branches[i].key, most), by_total);
    }
}

static void add_timer(tpi_analysis *a, tpi_sheet *sheet, size_t row, double lost) {
    const tpi_timer *timer = &a->part.timers[row];
    tpi_spread own = own_time(a, timer);
    tpi_line *line = tpi_line_add(a, sheet, timer->name, row);
    tpi_line_spread(a, line, &own, true);
    double slowest = tpi_figure(own.avg) + lost;
    line->of[TPI_COL_IMBALANCE] = tpi_quotient(slowest, own.avg);
    line->of[TPI_COL_ERROR] = tpi_bound(timer->exclusive_error_seconds);
    line->of[TPI_COL_LOST] = lost;
    line->of[TPI_COL_SHARE] = tpi_share(lost, slowest);
}

tpi_sheet tpi_analyse_imbalance(tpi_analysis *a) {
    tpi_sheet sheet = {0};
    tpi_inquiry inquiry = {.profile = &a->part};
    const bool *is_mpi = tpi_mpi_rows(&inquiry);
    tpi_branch *branches = TPI_NEW(&a->pool, tpi_branch, a->part.timer_count);
    a->pool.failed |= inquiry.scratch.failed;
    if (is_mpi && branches) {
        weigh_losses(a, branches);
        tpi_ranking order = tpi_rank(&a->pool, branches, a->part.timer_count, TPI_SMALLEST_FIGURE);
        for (int of_mpi = 0; of_mpi < 2 && !sheet.count; of_mpi++)
            for (size_t i = 0; i < order.count; i++)
                if (is_mpi[order.rows[i]] == of_mpi)
                    add_timer(a, &sheet, order.rows[i], branches[order.rows[i]].key);
    }
    tpi_pool_release(&inquiry.scratch);
    return sheet;
}
