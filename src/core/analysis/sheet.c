#include "core/analysis/sheet.h"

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
