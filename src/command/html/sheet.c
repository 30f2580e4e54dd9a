#include "command/html/sheet.h"

#include "base/escape.h"

/* The keys of its figures that are estimates, if it has any. */
static void put_estimates(tpi_text *out, const tpi_line *line) {
    bool any = false;
    for (int column = 0; column < TPI_COLUMN_COUNT; column++) {
        if (!tpi_is_estimate(line, column))
            continue;
        tpi_printf(out, "%s\"%s\"", any ? "," : ",\"estimates\":[", tpi_column_key(column));
        any = true;
    }
    tpi_put(out, any ? "]" : "");
}

static void put_flag(tpi_text *out, const char *key, bool is_set) {
    if (is_set)
        tpi_printf(out, ",\"%s\":true", key);
}

/* With fewer digits, a figure near a tie could round the other way than in the text. */
void tpi_put_figure(tpi_text *out, const char *key, double figure) {
    if (figure >= 0)
        tpi_printf(out, ",\"%s\":%.17g", key, figure);
}

static void put_figures(tpi_text *out, const tpi_line *line) {
    for (int column = 0; column < TPI_COLUMN_COUNT; column++)
        if (line->is_spread || (column != TPI_COL_MIN && column != TPI_COL_MAX))
            tpi_put_figure(out, tpi_column_key(column), line->of[column]);
}

/* jansson would take longer over a large profile's lines than over reading it. */
void tpi_put_sheet(tpi_text *out, const char *start, tpi_sheet sheet) {
    tpi_printf(out, "%s[", start);
    for (size_t i = 0; i < sheet.count; i++) {
        const tpi_line *line = &sheet.lines[i];
        tpi_put(out, i ? ",{\"name\":" : "{\"name\":");
        tpi_put_json(out, line->name);
        tpi_printf(out, ",\"depth\":%zu,\"source\":%lld", line->indent.depth,
                   (long long)line->source);
        put_flag(out, "is_misnested", line->is_misnested);
        put_flag(out, "is_distorted", line->is_distorted);
        put_flag(out, "is_as_it_ran", line->is_as_it_ran);
        put_flag(out, "is_at_least", line->is_at_least);
        put_estimates(out, line);
        put_figures(out, line);
        tpi_put(out, "}");
    }
    tpi_put(out, "]");
}

void tpi_put_metric(tpi_text *out, int metric) {
    static const char *const units[] = {[TPI_SECONDS] = "seconds",
                                        [TPI_BYTES] = "bytes",
                                        [TPI_NUMBER] = "count",
                                        [TPI_PER_CENT] = "percent",
                                        [TPI_RATIO] = "ratio"};
    const tpi_metric *row = &tpi_metrics[metric];
    tpi_printf(out, "\"key\":\"%s\",\"heading\":\"%s\",\"unit\":\"%s\"", row->key, row->heading,
               units[row->unit]);
}
