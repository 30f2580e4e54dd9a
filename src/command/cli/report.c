/* tinyprof report. */
#include "core/text/report.h"

#include "command/callers/callers.h"
#include "command/cli/cli.h"
#include "command/cli/input.h"
#include "command/export/export.h"
#include "command/html/html.h"
#include "core/analysis/functions.h"
#include "core/analysis/select.h"
#include "core/analysis/units.h"
#include "core/profile/bounds.h"
#include "core/profile/save.h"

enum { TREE, AMREX, JSON, CSV, FOLDED, HTML, HATCHET, PPROF, NOT_GIVEN = -1 };
static const char *const formats[] = {"tree", "amrex",   "json",  "csv", "folded",
                                      "html", "hatchet", "pprof", NULL};
/* In the order of tpi_report_sort and of tpi_csv_table. */
static const char *const sorts[] = {"inclusive", "exclusive", "calls", "name", NULL};
static const char *const tables[] = {"timers",        "flat",      "memory",
                                     "communicators", "functions", NULL};

static struct {
    int format, sort, table;
    const char *output, *callers;
    bool sum, functions;
    tpi_report_options report;
} given = {
    .format = NOT_GIVEN, .sort = NOT_GIVEN, .table = NOT_GIVEN, .report.threshold = NOT_GIVEN};

static const tpi_cli_option options[] = {
    {"format", 'f', "FORMAT",
     "what to write; by default, what the ending of the output file suggests, or else tree",
     .choice = &given.format, .choices = formats},
    {"output", 'o', "FILE", "write here, not to standard output", .text = &given.output},
    {"sort", 's', "KEY", "order each timer's children by this, inclusive by default",
     .choice = &given.sort, .choices = sorts},
    {"filter", 0, "TEXT",
     "keep the timers whose names hold TEXT, in any letter case, and the way to them",
     .text = &given.report.filter},
    {"depth", 'd', "LEVELS", "keep this many levels of timers; 0 is all",
     .count = &given.report.depth},
    {"threshold", 't', "PERCENT",
     "in tree and amrex, merge rows below this share of the run into Other; by default, the run's "
     "own print_threshold",
     .number = &given.report.threshold},
    {"table", 0, "TABLE", "which table csv writes, timers by default", .choice = &given.table,
     .choices = tables},
    {"functions", 0, NULL, "in folded and hatchet, add the sampled functions as leaves",
     .flag = &given.functions},
    {"callers", 0, "NAME", "show only who calls this timer, by time; as tree, csv or json",
     .text = &given.callers},
    {"sum", 0, NULL, "add up the consecutive jobs of a run that was restarted", .flag = &given.sum},
};

static const tpi_cli_command command = {
    .name = "report",
    .usage = "PROFILE_OR_AMREX_LOG... [OPTIONS]",
    .about = "Writes the report of a saved profile, or of the last TinyProfiler tables in an AMReX "
             "job log. Several per-rank profiles merge into one report. - is standard input.",
    .examples = "tinyprof report profile.json\n"
                "# Every row, with the most exclusive time first\n"
                "tinyprof report profile.json --threshold 0 --sort exclusive\n"
                "tinyprof report profile.json --callers MPI_Waitall\n"
                "# What a killed MPI job left\n"
                "tinyprof report profile.*.json\n"
                "# A run that took three jobs\n"
                "tinyprof report job1.json job2.json job3.json --sum\n"
                "tinyprof report profile.json --format html -o profile.html\n"
                "tinyprof report profile.json --format folded | flamegraph.pl > flame.svg\n"
                "zcat slurm-1234.out.gz | tinyprof report - --format csv\n",
    .options = options,
    .option_count = TPI_COUNT(options),
};

/* A flame graph does not draw the marks. */
static void write_stacks(const tpi_profile *profile, tpi_text *out) {
    double bound = tpi_largest_bound(profile->timers, profile->timer_count);
    if (given.format == FOLDED ? tpi_report_folded(profile, &given.report, given.functions, out)
                               : tpi_report_pprof(profile, &given.report, out))
        tpi_warn("some of these times are estimates; the largest 95 %% bound is "
                 "%s. " TPI_HOW_TO_BE_EXACT,
                 tpi_trimmed(tpi_time_cell(bound)).text);
}

static void write_hatchet(const tpi_profile *whole, tpi_profile *view, tpi_text *out) {
    tpi_functions untimed = {0};
    if (given.functions && tpi_name_matches("", given.report.filter))
        untimed = tpi_functions_untimed(&view->pool, whole);
    TPI_CLI_CHECK_MEMORY(!view->pool.failed);
    tpi_report_hatchet(view, given.functions ? &untimed : NULL, out);
}

static void write_callers(const tpi_profile *profile, tpi_text *out) {
    tpi_callers *callers = NULL;
    TPI_CLI_CHECK(tpi_callers_find(profile, given.callers, given.report.depth, &callers));
    if (given.format == TREE)
        tpi_callers_text(callers, &given.report, out);
    else
        (given.format == CSV ? tpi_callers_csv : tpi_callers_json)(callers, out);
    tpi_callers_release(callers);
}

static void write_report(const tpi_profile *profile, tpi_text *out) {
    tpi_report_options *report = &given.report;
    report->tree = given.format == TREE;
    report->amrex = given.format == AMREX;
    report->colour = report->tree && tpi_cli_colour(given.output);
    report->sort = (tpi_report_sort)TPI_MAX(given.sort, 0);
    if (report->threshold < 0)
        report->threshold = profile->meta.print_threshold;
    tpi_profile view;
    if (given.callers)
        write_callers(profile, out);
    else if (report->tree || report->amrex)
        TPI_CLI_CHECK_MEMORY(tpi_report_text(profile, report, out));
    else if (given.format == FOLDED || given.format == PPROF)
        write_stacks(profile, out);
    else if (!tpi_profile_select(profile, report->filter, report->depth, &view))
        TPI_CLI_FAIL("out of memory");
    else if (given.format == CSV)
        tpi_report_csv(&view, (tpi_csv_table)TPI_MAX(given.table, 0), report->sort, out);
    else if (given.format == HTML)
        tpi_report_html(&view, out);
    else if (given.format == HATCHET)
        write_hatchet(profile, &view, out);
    else
        TPI_CLI_CHECK_MEMORY(tpi_profile_save(&view, out));
}

static void check_callers(void) {
    if (given.format != TREE && given.format != CSV && given.format != JSON)
        TPI_CLI_USAGE_ERROR(&command, "--callers writes tree, csv or json, not %s",
                            formats[given.format]);
    const char *other = given.table != NOT_GIVEN  ? "table"
                        : given.sort != NOT_GIVEN ? "sort"
                        : given.report.filter     ? "filter"
                                                  : NULL;
    if (other)
        TPI_CLI_USAGE_ERROR(&command, "--%s does not go with --callers", other);
}

int tpi_cli_report(int argc, char **argv) {
    tpi_cli_words words = tpi_cli_parse(&command, argc, argv);
    if (!words.count)
        TPI_CLI_USAGE_ERROR(&command, "name a profile or a log, or - for standard input");
    tpi_cli_spare_inputs(&command, given.output, words);
    if (given.format == NOT_GIVEN)
        given.format = given.table != NOT_GIVEN ? CSV : tpi_cli_format_of(given.output, formats);
    if (given.table != NOT_GIVEN && given.format != CSV)
        TPI_CLI_USAGE_ERROR(&command, "--table is only for --format csv");
    if (given.functions && given.format != FOLDED && given.format != HATCHET)
        TPI_CLI_USAGE_ERROR(&command,
                            "--functions is only for --format folded or hatchet; csv has "
                            "--table functions, and tree, html, json and pprof show them");
    if (given.callers)
        check_callers();
    if (given.format == PPROF && tpi_cli_is_terminal(given.output))
        TPI_CLI_USAGE_ERROR(&command, "pprof is not text: name a file with -o");
    if (given.sort != NOT_GIVEN && given.format != TREE && given.format != CSV &&
        given.format != FOLDED)
        tpi_warn("--sort is ignored: %s has an order of its own", formats[given.format]);

    if (given.format == TREE && !given.output && !given.callers && !given.sum)
        tpi_cli_hush_notes();
    tpi_profile profile = given.sum ? tpi_cli_read_sum(words.items, words.count)
                                    : tpi_cli_read_ranks(words.items, words.count);
    tpi_text text = {0};
    write_report(&profile, &text);
    return tpi_cli_write(given.output, &text);
}
