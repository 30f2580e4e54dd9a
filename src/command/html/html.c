#include "command/html/html.h"

#include "base/escape.h"
#include "core/analysis/analysis.h"
#include "core/analysis/synchronized.h"
#include "core/profile/save.h"

/* page_head and page_tail. The JSON between them is inert, because it never holds a '<'. */
#include "page.inc"

void tpi_html_head(tpi_text *out) {
    tpi_put_bytes(out, (const char *)page_head, sizeof page_head);
}

void tpi_html_tail(tpi_text *out) {
    tpi_put_bytes(out, (const char *)page_tail, sizeof page_tail);
}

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

/* jansson would take longer over a large profile's lines than over reading it. Six digits are more
 * than the page shows, but counts are whole. An absent figure is left out. */
static void put_sheet(tpi_text *out, const char *start, tpi_sheet sheet) {
    tpi_printf(out, "%s[", start);
    for (size_t i = 0; i < sheet.count; i++) {
        const tpi_line *line = &sheet.lines[i];
        tpi_put(out, i ? ",{\"name\":" : "{\"name\":");
        tpi_put_json(out, line->name);
        tpi_printf(out, ",\"depth\":%zu,\"source\":%lld%s", line->indent.depth,
                   (long long)line->source, line->is_misnested ? ",\"is_misnested\":true" : "");
        put_estimates(out, line);
        for (int column = 0; column < TPI_COLUMN_COUNT; column++)
            if (line->of[column] >= 0 && (line->is_spread || column != TPI_COL_MIN))
                tpi_printf(out, ",\"%s\":%.*g", tpi_column_key(column),
                           tpi_column_unit(&sheet, column) == TPI_NUMBER ? 15 : 6,
                           line->of[column]);
        tpi_put(out, "}");
    }
    tpi_put(out, "]");
}

static void put_analysis(tpi_text *out, tpi_analysis *a) {
    static const char *const units[] = {[TPI_SECONDS] = "seconds",
                                        [TPI_BYTES] = "bytes",
                                        [TPI_NUMBER] = "count",
                                        [TPI_PER_CENT] = "percent",
                                        [TPI_RATIO] = "count"};
    const tpi_profile *profile = a->whole;
    tpi_run_figures run = tpi_analyse_run(profile);
    tpi_printf(out, "{\"per_step\":%g,\"least_limit\":%g,\"cost\":%g,\"cost_share\":%g,",
               run.per_step, run.least_limit, run.cost, run.cost_share);
    tpi_put(out, "\"synchronization\":\""); /* words of our own, with nothing to escape */
    tpi_put_synchronization(out, profile);
    tpi_put(out, "\",");
    tpi_sheet timers = tpi_analyse_timers(a, NULL), flat = tpi_analyse_timers(a, &profile->flat);
    tpi_printf(out, "\"largest_error\":%g,\"metrics\":[",
               TPI_MAX(tpi_sheet_bound(&timers), tpi_sheet_bound(&flat)));
    for (int m = TPI_FIRST_FURTHER; m < TPI_METRIC_COUNT; m++)
        if (!tpi_is_synchronized_metric(m))
            tpi_printf(out, "%s{\"key\":\"%s\",\"heading\":\"%s\",\"unit\":\"%s\"}",
                       m > TPI_FIRST_FURTHER ? "," : "", tpi_metrics[m].key, tpi_metrics[m].heading,
                       units[tpi_metrics[m].unit]);
    /* A profile's regions are in its tree. */
    tpi_put(out, "],\"regions\":[");
    for (size_t i = 0; profile->meta.from_log && i < profile->region_count; i++)
        put_sheet(out, i ? "," : "", tpi_analyse_timers(a, &profile->regions[i].flat));
    put_sheet(out, "],\"timers\":", timers);
    put_sheet(out, ",\"flat\":", flat);
    put_sheet(out, ",\"imbalance\":", tpi_analyse_imbalance(a));
    put_sheet(out, ",\"sites\":", tpi_analyse_sites(a));
    put_sheet(out, ",\"arenas\":", tpi_analyse_arenas(a));
    put_sheet(out, ",\"held\":", tpi_analyse_held(a));
    put_sheet(out, ",\"device\":", tpi_analyse_device(a));
    put_sheet(out, ",\"tags\":", tpi_analyse_tags(a));
    put_sheet(out, ",\"communicators\":", tpi_analyse_communicators(a));
    tpi_put(out, "}");
}

/* Its data is the saved profile, with "analysis" as one more field. */
void tpi_report_html(const tpi_profile *profile, tpi_text *out) {
    tpi_html_head(out);
    if (!tpi_profile_save(profile, out))
        out->failed = true;
    tpi_text_cut(out, out->length - (sizeof "}\n" - 1));
    tpi_put(out, ",\n\"analysis\":");
    tpi_analysis analysis;
    if (tpi_analysis_begin(&analysis, profile, &(tpi_report_options){0}))
        put_analysis(out, &analysis);
    out->failed |= !tpi_analysis_end(&analysis);
    tpi_put(out, "}\n");
    tpi_html_tail(out);
}

void tpi_report_diff_html(const tpi_comparison *comparison, tpi_text *out) {
    tpi_html_head(out);
    tpi_report_diff_json(comparison, true, out);
    tpi_html_tail(out);
}
