/* What the fuzzers of profiles and of logs do with a run that was read: all that the command can.
 */
#ifndef TPI_FUZZ_FORMATS_H
#define TPI_FUZZ_FORMATS_H

#include "command/callers/callers.h"
#include "command/export/export.h"
#include "command/html/html.h"
#include "command/load/load.h"
#include "core/profile/save.h"
#include "core/text/report.h"
#include "core/text/width.h"

#include <stdlib.h>
#include <string.h>

#define REQUIRE(truth) ((truth) ? (void)0 : abort())

static inline tp_status load(const void *data, size_t size, tpi_profile *out) {
    FILE *file = fmemopen((void *)data, size, "r");
    tp_status status = tpi_profile_load(file, "input", out);
    fclose(file);
    return status;
}

static inline void check_widths(tpi_text *text) {
    for (char *line = text->data, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        REQUIRE(tpi_text_width(line) <= TPI_REPORT_COLUMNS);
        *end = '\n';
    }
}

/* The saved profile must give the same report, within 100 columns. */
static inline void save_and_load(const tpi_profile *profile, size_t choice, tpi_profile *copy) {
    const tpi_report_options tree = {.tree = true, .threshold = (double)(choice % 3)};
    tpi_text saved = {0}, first = {0}, second = {0};
    REQUIRE(tpi_report_text(profile, &tree, &first) && tpi_profile_save(profile, &saved));
    check_widths(&first);
    REQUIRE(load(saved.data, saved.length, copy) == TP_OK);
    REQUIRE(tpi_report_text(copy, &tree, &second));
    /* Saving spells out a byte that is not UTF-8, which moves the cut in a long name. */
    REQUIRE(strcmp(first.data, second.data) == 0 || strstr(saved.data, "\\\\x"));
    tpi_text_release(&saved);
    tpi_text_release(&first);
    tpi_text_release(&second);
}

static inline void write_callers(const tpi_profile *profile, const tpi_report_options *options,
                                 tpi_text *text) {
    tpi_callers *callers = NULL;
    if (!profile->timer_count ||
        tpi_callers_find(profile, profile->timers[profile->timer_count - 1].name, options->depth,
                         &callers) != TP_OK)
        return;
    tpi_callers_text(callers, options, text);
    tpi_callers_csv(callers, text);
    tpi_callers_json(callers, text);
    tpi_callers_release(callers);
}

static inline void write_formats(const tpi_profile *profile, size_t choice) {
    const tpi_report_options options = {.tree = true,
                                        .amrex = true,
                                        .threshold = choice % 11 ? 5 : 0,
                                        .sort = choice % 4,
                                        .filter = choice % 5 ? NULL : "s",
                                        .depth = choice % 7};
    tpi_text text = {0};
    REQUIRE(tpi_report_text(profile, &options, &text) && tpi_report_status(profile, &text));
    tpi_report_folded(profile, &options, choice % 2, &text);
    tpi_report_html(profile, &text);
    tpi_report_hatchet(profile, &profile->functions, &text);
    for (int table = TPI_CSV_TIMERS; table <= TPI_CSV_FUNCTIONS; table++)
        tpi_report_csv(profile, table, options.sort, &text);
    write_callers(profile, &options, &text);
    REQUIRE(!text.failed && !memchr(text.data, '\033', text.length));
    tpi_report_pprof(profile, &options, &text);
    REQUIRE(!text.failed);
    tpi_text_release(&text);
}

/* A run must not differ from itself. */
static inline void write_diffs(const tpi_profile *before, const tpi_profile *after, size_t choice) {
    const char *part = before->region_count  ? before->regions->name
                       : before->timer_count ? before->timers->name
                                             : NULL;
    const tpi_compare_options options = {.runs = {before, after},
                                         .names = {"a", "b"},
                                         .by_name = choice % 5 == 0,
                                         .subtree = choice % 3 ? NULL : part,
                                         .gate = !before->meta.partial && !after->meta.partial};
    tpi_comparison comparison;
    tpi_text text = {0};
    if (tpi_compare_runs(&options, &comparison) == TP_OK) {
        REQUIRE(before != after || !comparison.failures);
        tpi_report_diff_text(&comparison, choice % 2, false, &text);
        tpi_report_diff_json(&comparison, false, &text);
        tpi_report_diff_html(&comparison, &text);
        REQUIRE(!text.failed && !memchr(text.data, '\033', text.length));
    } else {
        REQUIRE(options.subtree);
    }
    tpi_pool_release(&comparison.pool);
    tpi_text_release(&text);
}

#endif
