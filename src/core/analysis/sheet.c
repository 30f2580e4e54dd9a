#include "core/analysis/sheet.h"

#include "core/analysis/inquiry.h"

#define COLUMN(id, key, unit) [id] = {key, unit},
static const struct {
    const char *key;
    tpi_unit unit;
} columns[] = {TPI_COLUMNS(COLUMN)};

const char *tpi_column_key(int column) {
    return column < TPI_COL_METRICS ? columns[column].key
                                    : tpi_metrics[column - TPI_COL_METRICS].key;
}

tpi_unit tpi_column_unit(const tpi_sheet *sheet, int column) {
    return column <= TPI_COL_MAX      ? sheet->unit
           : column < TPI_COL_METRICS ? columns[column].unit
                                      : tpi_metrics[column - TPI_COL_METRICS].unit;
}

bool tpi_is_estimate(const tpi_line *line, int column) {
    bool of_blocks = column <= TPI_COL_MAX || (column >= TPI_COL_ALLOCS && column <= TPI_COL_LIVE);
    if (line->is_sampled)
        return of_blocks && line->of[column] >= 0;
    bool of_spread = column <= TPI_COL_MAX || column == TPI_COL_PER_CALL || column == TPI_COL_LOST;
    return line->of[column] >= 0 &&
           (of_spread ? line->of[TPI_COL_ERROR] > 0
                      : column == TPI_COL_EXCLUSIVE && line->of[TPI_COL_EXCLUSIVE_ERROR] > 0);
}

double tpi_sheet_bound(const tpi_sheet *sheet) {
    double largest = 0;
    for (size_t i = 0; i < sheet->count; i++) {
        const double *of = sheet->lines[i].of;
        largest = TPI_MAX(largest, TPI_MAX(of[TPI_COL_ERROR], of[TPI_COL_EXCLUSIVE_ERROR]));
    }
    return largest;
}

bool tpi_analysis_begin(tpi_analysis *a, const tpi_profile *profile,
                        const tpi_report_options *options) {
    *a = (tpi_analysis){.whole = profile, .options = *options};
    if (options->filter && *options->filter)
        a->options.threshold = 0; /* what was asked for by name is never folded away */
    else
        a->options.filter = NULL;
    a->pool.failed = !tpi_profile_select(profile, options->filter, options->depth, &a->part);
    return !a->pool.failed;
}

bool tpi_analysis_end(tpi_analysis *a) {
    bool whole = !a->pool.failed;
    tpi_profile_release(&a->part);
    tpi_pool_release(&a->pool);
    return whole;
}

tpi_line *tpi_line_add(tpi_analysis *a, tpi_sheet *sheet, const char *name, size_t source) {
    tpi_line *lines = tpi_pool_grow(&a->pool, sheet->lines, sheet->count, sizeof *lines);
    tpi_line *line = lines ? &(sheet->lines = lines)[sheet->count++] : &a->spare;
    *line = (tpi_line){.name = name, .source = source};
    for (int column = 0; column < TPI_COLUMN_COUNT; column++)
        line->of[column] = TPI_ABSENT;
    return line;
}

void tpi_line_spread(const tpi_analysis *a, tpi_line *line, const tpi_spread *spread,
                     bool is_spread) {
    const tpi_meta *meta = &a->whole->meta;
    if (!spread->measured)
        return;
    line->is_spread = is_spread;
    line->of[TPI_COL_MIN] = tpi_figure(spread->min);
    line->of[TPI_COL_MEAN] = tpi_mean(spread);
    line->of[TPI_COL_MAX] = tpi_most(spread);
    double ratio = tpi_quotient(tpi_most(spread), tpi_mean(spread));
    line->of[TPI_COL_IMBALANCE] = !is_spread || ratio < 0.5 || ratio > 1e9 ? TPI_ABSENT : ratio;
    /* Where all are equal, no rank stands out. A log does not say which does. */
    if (meta->ranks > 1 && !meta->from_log && (!is_spread || spread->max > spread->min))
        line->of[TPI_COL_RANK] = TPI_MAX(spread->max_rank, TPI_ABSENT);
}

double tpi_smallest_seconds(const tpi_analysis *a) {
    return tpi_figure(a->whole->meta.seconds.max) * tpi_figure(a->options.threshold) / 100;
}

tpi_spread tpi_spread_over_all(tpi_spread spread, uint64_t some, uint64_t all) {
    if (some && some < all) {
        spread.min = 0;
        spread.avg = tpi_figure(spread.avg) * (double)some / (double)all;
    }
    return spread;
}

double tpi_calls_per_rank(double calls, uint64_t ranks) {
    if (calls <= 0 || ranks < 2)
        return calls;
    double each = calls / (double)ranks;
    return each < 1e15 ? (double)TPI_MAX((uint64_t)(each + 0.5), 1U) : each;
}

double tpi_higher_threshold(double threshold, double most) {
    static const double steps[] = {1.5, 2, 2.5, 3, 4, 5, 10, 20};
    for (size_t i = 0; threshold >= 1 && i < TPI_COUNT(steps) && steps[i] <= most; i++)
        if (steps[i] > threshold)
            return steps[i];
    return 0;
}

bool tpi_folds_without_timers(tpi_analysis *a) {
    const tpi_profile *profile = a->whole;
    if (a->options.threshold <= 0 || profile->meta.from_log)
        return false;
    tpi_profile view = *profile;
    tpi_inquiry inquiry = {.profile = &view};
    const bool *is_mpi = tpi_mpi_rows(&inquiry);
    size_t own = 0;
    for (size_t i = 0; is_mpi && i < profile->timer_count; i++)
        own += !is_mpi[i];
    a->pool.failed |= inquiry.scratch.failed;
    tpi_pool_release(&inquiry.scratch);
    return own <= profile->meta.plain;
}

static uint32_t bit_of(size_t depth) {
    return depth < 32 ? 1U << depth : 0;
}

void tpi_sheet_draw(tpi_sheet *sheet) {
    uint32_t later = 0;
    for (size_t i = sheet->count, depth_below = 0; i-- > 0;) {
        tpi_indent *indent = &sheet->lines[i].indent;
        uint32_t bit = bit_of(indent->depth);
        indent->has_children = depth_below > indent->depth;
        indent->more = later & bit;
        later = (later & (bit - 1)) | bit;
        depth_below = indent->depth;
    }
    for (size_t i = 1; i < sheet->count; i++) {
        tpi_indent *indent = &sheet->lines[i].indent;
        indent->more |= sheet->lines[i - 1].indent.more & (bit_of(indent->depth) - 1);
    }
}
