#include "command/html/html.h"

#include "command/html/changes.h"
#include "command/html/functions.h"
#include "command/html/plots.h"
#include "command/html/sheet.h"
#include "command/html/talk.h"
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

static double sampled_share(const tpi_profile *profile) {
    for (size_t i = 0; i < profile->arena_count; i++) {
        const tpi_arena_figures *arena = &profile->arenas[i];
        if (arena->estimated)
            return tpi_share(tpi_figure(arena->estimated_peak_bytes.avg),
                             arena->usage.peak_bytes.avg);
    }
    return TPI_ABSENT;
}

static void put_analysis(tpi_text *out, tpi_analysis *a) {
    const tpi_profile *profile = a->whole;
    tpi_run_figures run = tpi_analyse_run(profile);
    tpi_put(out, "{\"synchronization\":\""); /* words of our own, with nothing to escape */
    tpi_put_synchronization(out, profile);
    tpi_put(out, "\"");
    tpi_put_figure(out, "per_step", run.per_step);
    tpi_put_figure(out, "least_limit", run.least_limit);
    tpi_put_figure(out, "cost", run.cost);
    tpi_put_figure(out, "cost_share", run.cost_share);
    tpi_put_figure(out, "cpu_share", run.cpu_share);
    tpi_put_figure(out, "sampled_share", sampled_share(profile));
    tpi_sheet timers = tpi_analyse_timers(a, NULL), flat = tpi_analyse_timers(a, &profile->flat);
    tpi_analyse_untimed(a, &timers);
    tpi_sheet spots = tpi_analyse_hot_spots(a);
    double bound = TPI_MAX(tpi_sheet_bound(&timers), tpi_sheet_bound(&spots));
    tpi_put_figure(out, "largest_error", bound);
    tpi_put(out, ",\"metrics\":[");
    for (int m = TPI_FIRST_FURTHER; m < TPI_METRIC_COUNT; m++) {
        if (tpi_is_synchronized_metric(m))
            continue;
        tpi_put(out, m > TPI_FIRST_FURTHER ? ",{" : "{");
        tpi_put_metric(out, m);
        tpi_put(out, "}");
    }
    tpi_put(out, "],\"finding_timers\":[");
    for (size_t i = 0; i < profile->finding_count; i++)
        tpi_printf(out, "%s%lld", i ? "," : "", (long long)profile->findings[i].timer);
    /* A profile's regions are in its tree. */
    tpi_put(out, "],\"regions\":[");
    for (size_t i = 0; profile->meta.from_log && i < profile->region_count; i++)
        tpi_put_sheet(out, i ? "," : "", tpi_analyse_timers(a, &profile->regions[i].flat));
    tpi_put_sheet(out, "],\"timers\":", timers);
    tpi_put_sheet(out, ",\"flat\":", flat);
    tpi_put_sheet(out, ",\"imbalance\":", tpi_analyse_imbalance(a));
    tpi_put_sheet(out, ",\"hot_spots\":", spots);
    tpi_put_sheet(out, ",\"holders\":", tpi_analyse_holders(a));
    tpi_put_sheet(out, ",\"ranks\":", tpi_analyse_ranks(a));
    tpi_put_sheet(out, ",\"hosts\":", tpi_analyse_hosts(a));
    tpi_put_sheet(out, ",\"sites\":", tpi_analyse_sites(a));
    tpi_put_sheet(out, ",\"arenas\":", tpi_analyse_arenas(a));
    tpi_put_sheet(out, ",\"held\":", tpi_analyse_held(a));
    tpi_put_sheet(out, ",\"device\":", tpi_analyse_device(a));
    tpi_put_sheet(out, ",\"tags\":", tpi_analyse_tags(a));
    tpi_put_sheet(out, ",\"communicators\":", tpi_analyse_communicators(a));
    tpi_put_functions(out, a, &timers);
    tpi_put_talk(out, profile);
    tpi_put(out, ",\"plots\":");
    tpi_put_plots(out, profile);
    tpi_put(out, "}");
}

/* Both pages' data is what their JSON format writes, with this as one more field. */
static void begin_analysis(tpi_text *out) {
    tpi_text_cut(out, out->length - (sizeof "}\n" - 1));
    tpi_put(out, ",\n\"analysis\":");
}

void tpi_report_html(const tpi_profile *profile, tpi_text *out) {
    tpi_html_head(out);
    if (!tpi_profile_save(profile, out))
        out->failed = true;
    begin_analysis(out);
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
    begin_analysis(out);
    tpi_put_changes(out, comparison);
    tpi_put(out, "}\n");
    tpi_html_tail(out);
}
