#include "command/html/html.h"

#include "command/export/json.h"
#include "core/analysis/analysis.h"
#include "core/profile/save.h"

/* page_head and page_tail. The JSON between them is inert, because it never holds a '<'. */
#include "page.inc"

/* An absent figure is left out. */
static json_t *sheet_json(tpi_sheet sheet) {
    json_t *lines = json_array();
    for (size_t i = 0; i < sheet.count; i++) {
        const tpi_line *line = &sheet.lines[i];
        json_t *object =
            json_pack("{so sI sI}", "name", tpi_json_string(line->name), "depth",
                      (json_int_t)line->indent.depth, "source", (json_int_t)line->source);
        for (int column = 0; column < TPI_COLUMN_COUNT; column++)
            if (line->of[column] >= 0)
                tpi_json_add(&object, tpi_column_key(column), json_real(line->of[column]));
        tpi_json_add(&lines, NULL, object);
    }
    return lines;
}

static json_t *analysis_json(tpi_analysis *a) {
    static const char *const units[] = {[TPI_SECONDS] = "seconds",
                                        [TPI_BYTES] = "bytes",
                                        [TPI_NUMBER] = "count",
                                        [TPI_PER_CENT] = "percent",
                                        [TPI_RATIO] = "count"};
    const tpi_profile *profile = a->whole;
    tpi_run_figures run = tpi_analyse_run(profile);
    json_t *metrics = json_array(), *regions = json_array();
    for (int m = TPI_FIRST_READ; m < TPI_METRIC_COUNT; m++)
        tpi_json_add(
            &metrics, NULL,
            json_pack("{ss ss}", "key", tpi_metrics[m].key, "unit", units[tpi_metrics[m].unit]));
    /* A profile's regions are in its tree. */
    for (size_t i = 0; profile->meta.from_log && i < profile->region_count; i++)
        tpi_json_add(&regions, NULL, sheet_json(tpi_analyse_timers(a, &profile->regions[i].flat)));
    json_t *root =
        json_pack("{so so so so}", "metrics", metrics, "regions", regions, "per_step",
                  tpi_json_figure(run.per_step), "least_limit", tpi_json_figure(run.least_limit));
    tpi_json_add(&root, "timers", sheet_json(tpi_analyse_timers(a, NULL)));
    tpi_json_add(&root, "flat", sheet_json(tpi_analyse_timers(a, &profile->flat)));
    tpi_json_add(&root, "imbalance", sheet_json(tpi_analyse_imbalance(a)));
    tpi_json_add(&root, "sites", sheet_json(tpi_analyse_sites(a)));
    tpi_json_add(&root, "communicators", sheet_json(tpi_analyse_communicators(a)));
    return root;
}

/* Its data is the saved profile, with "analysis" as one more field. */
void tpi_report_html(const tpi_profile *profile, tpi_text *out) {
    tpi_put_bytes(out, (const char *)page_head, sizeof page_head);
    if (!tpi_profile_save(profile, out))
        out->failed = true;
    tpi_text_cut(out, out->length - (sizeof "}\n" - 1));
    tpi_put(out, ",\n\"analysis\":");
    tpi_analysis analysis;
    bool begun = tpi_analysis_begin(&analysis, profile, &(tpi_report_options){0});
    tpi_json_put(out, begun ? analysis_json(&analysis) : NULL, JSON_COMPACT);
    out->failed |= !tpi_analysis_end(&analysis);
    tpi_put(out, "}\n");
    tpi_put_bytes(out, (const char *)page_tail, sizeof page_tail);
}

void tpi_report_diff_html(const tpi_comparison *comparison, tpi_text *out) {
    tpi_put_bytes(out, (const char *)page_head, sizeof page_head);
    tpi_report_diff_json(comparison, true, out);
    tpi_put_bytes(out, (const char *)page_tail, sizeof page_tail);
}
