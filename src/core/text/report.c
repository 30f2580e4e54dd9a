/* The order of a report's sections, and its opening lines. */
#include "core/text/report.h"

#include "base/escape.h"
#include "core/text/sections.h"
#include "core/text/width.h"

#include <string.h>

enum { LABELS_SHOWN = 8, LABEL_COLUMNS = 48, COMMAND_COLUMNS = 90 };

static void add_comma(tpi_text *line) {
    tpi_put(line, line->length ? ", " : "");
}

static void add_count(tpi_text *line, uint64_t count, const char *noun) {
    add_comma(line);
    tpi_printf(line, "%llu %s%s", (unsigned long long)count, noun, tpi_plural(count));
}

/* The time leads, unless the report is of only some ranks. Alone, it would only repeat the header.
 */
static void describe_run(tpi_page *page, bool with_time) {
    const tpi_profile *profile = page->analysis->whole;
    const tpi_meta *meta = &profile->meta;
    tpi_text *line = &page->sentence;
    if (meta->rank >= 0 && meta->job_ranks > 1)
        tpi_printf(line, "Rank %d of %llu", meta->rank, (unsigned long long)meta->job_ranks);
    else if (meta->job_ranks > meta->ranks)
        tpi_printf(line, "Only %llu of %llu ranks", (unsigned long long)meta->ranks,
                   (unsigned long long)meta->job_ranks);
    bool is_partial = line->length;
    if (with_time && meta->seconds.measured &&
        (is_partial || meta->ranks > 1 || meta->threads > 1 || meta->steps)) {
        add_comma(line);
        tpi_put(line, tpi_trimmed(tpi_time_cell(meta->seconds.max)).text);
    }
    if (!is_partial && meta->ranks > 1)
        add_count(line, meta->ranks, "rank");
    if (profile->host_count > 1)
        add_count(line, profile->host_count, "host");
    if (meta->threads > meta->ranks)
        add_count(line, meta->threads, "thread");
    if (meta->steps)
        add_count(line, meta->steps, "step");
    for (size_t i = 0; i < TPI_MIN(profile->label_count, (size_t)LABELS_SHOWN); i++) {
        add_comma(line);
        tpi_put_name(line, profile->labels[i].key, LABEL_COLUMNS);
        tpi_put(line, " = ");
        if (*profile->labels[i].value)
            tpi_put_name(line, profile->labels[i].value, LABEL_COLUMNS);
    }
    tpi_put(line, line->length ? "." : "");
}

static void describe_view(tpi_page *page) {
    const tpi_analysis *a = page->analysis;
    if (page->meta->from_log)
        tpi_page_print(page, "Read from an AMReX log, which holds no call tree: timers are shown "
                             "flat, by name.");
    if (page->meta->left_out_seconds.measured)
        tpi_page_print(page, "The program left %s out of this profile, by a pause or a reset.",
                       tpi_trimmed(tpi_time_cell(page->meta->left_out_seconds.max)).text);
    if (a->options.filter) {
        tpi_put(&page->sentence, a->part.timer_count ? "Only timers whose names hold \""
                                                     : "No timer's name holds \"");
        tpi_put_name(&page->sentence, a->options.filter, LABEL_COLUMNS);
        tpi_page_print(page, "\"%s.", a->part.timer_count ? " are shown" : "");
    }
    if (a->options.depth)
        tpi_page_print(page, "Timers are shown down to level %zu.", a->options.depth);
}

/* Its one timer would make tables that say no more than this. */
static void describe_plain_run(tpi_page *page) {
    tpi_put(&page->sentence, "Command: ");
    tpi_put_name(&page->sentence, page->meta->command, COMMAND_COLUMNS);
    tpi_page_say(page, 0);
    if (page->meta->processes > page->meta->ranks && page->meta->ranks == 1)
        tpi_page_print(page, "Of %llu processes, this one used the most CPU time.",
                       (unsigned long long)page->meta->processes);
    tpi_page_print(page, "Wall time: %s.",
                   tpi_trimmed(tpi_time_cell(page->meta->seconds.max)).text);
    tpi_write_cpu_time(page);
    tpi_write_process_metrics(page);
}

/* A hang's verdict says more than the open timers and operations that it comes from. */
static void write_opening(tpi_page *page) {
    const tpi_profile *part = &page->analysis->part;
    bool has_hung = part->finding_count && strcmp(part->findings->kind, TPI_HANG) == 0;
    (has_hung ? tpi_write_findings : tpi_write_ending)(page);
    (has_hung ? tpi_write_ending : tpi_write_findings)(page);
}

static void write_tree(tpi_page *page) {
    const tpi_profile *profile = page->analysis->whole;
    bool is_plain = page->meta->plain && profile->timer_count <= 1;
    if (!is_plain || page->meta->job_ranks > 1 || page->meta->ranks > 1 || profile->label_count)
        describe_run(page, !is_plain);
    tpi_write_efficiency(page);
    describe_view(page);
    if (is_plain) {
        describe_plain_run(page);
        tpi_write_process_memory(page);
        write_opening(page);
        tpi_write_functions(page);
        tpi_write_memory(page);
    } else {
        write_opening(page);
        tpi_write_steps(page);
        tpi_write_synchronization(page);
        tpi_write_timers(page);
        tpi_write_functions(page);
        tpi_write_memory(page);
        tpi_write_process_memory(page);
        tpi_write_communicators(page);
    }
    tpi_put(page->out, "\n");
}

static void write_report(tpi_page *page) {
    const tpi_meta *meta = page->meta;
    const tpi_report_options *options = &page->analysis->options;
    if (meta->seconds.measured || !meta->partial)
        tpi_printf(page->out,
                   "%sTinyProfiler total time across processes [min...avg...max]: "
                   "%.4g ... %.4g ... %.4g\n",
                   options->amrex ? "\n\n" : "", tpi_figure(meta->seconds.min),
                   tpi_figure(meta->seconds.avg), tpi_figure(meta->seconds.max));
    if (*meta->note && (options->tree || meta->partial)) {
        tpi_put_printable(&page->sentence, meta->note);
        tpi_page_say(page, 0);
    }
    if (meta->shortened)
        tpi_page_print(page, "Shortened, because memory ran out: smaller timers and sites are "
                             "left out, also from the sums by name.");
    if (options->amrex)
        tpi_write_amrex(page);
    if (options->tree)
        write_tree(page);
    /* AMReX prints nothing for a run that dies, so there is no layout to keep to. */
    else if (!meta->complete && !meta->from_log && strcmp(meta->ended_by, "flush") != 0)
        tpi_write_ending(page);
}

static void write_status(tpi_page *page) {
    tpi_put(&page->sentence, "tinyprof: status");
    if (page->meta->rank >= 0)
        tpi_printf(&page->sentence, " of rank %d", page->meta->rank);
    tpi_page_print(page, " after %s%s", tpi_trimmed(tpi_time_cell(page->meta->seconds.max)).text,
                   page->analysis->whole->open_count ? "" : ": no timer is open");
    tpi_write_open_timers(page);
    tpi_write_recent_operations(page, false);
}

static bool make_page(void (*write)(tpi_page *), const tpi_profile *profile,
                      const tpi_report_options *options, tpi_text *out) {
    tpi_analysis analysis;
    tpi_page page = {&analysis, &profile->meta, .out = out};
    if (tpi_analysis_begin(&analysis, profile, options))
        write(&page);
    tpi_text_release(&page.sentence);
    return tpi_analysis_end(&analysis) && !out->failed;
}

bool tpi_report_text(const tpi_profile *profile, const tpi_report_options *options, tpi_text *out) {
    return make_page(write_report, profile, options, out);
}

bool tpi_report_status(const tpi_profile *profile, tpi_text *out) {
    return make_page(write_status, profile, &(tpi_report_options){0}, out);
}
