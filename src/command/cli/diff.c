/* tinyprof diff. */
#include "command/diff/diff.h"

#include "command/cli/cli.h"
#include "command/cli/input.h"
#include "command/html/html.h"

#include <string.h>

enum { UNSAID = -1, TEXT, JSON, HTML };
static const char *const formats[] = {"text", "json", "html", NULL};

static struct {
    tpi_compare_options compare;
    int format;
    bool json;
    size_t top;
    const char *output;
} given = {.compare = {.fail_over = -1, .floor_seconds = 0.01}, .format = UNSAID, .top = 20};

static const tpi_cli_option options[] = {
    {"format", 'f', "FORMAT",
     "what to write; by default, what the ending of the output file suggests, or else text",
     .choice = &given.format, .choices = formats},
    {"json", 0, NULL, "the same as --format json", .flag = &given.json},
    {"output", 'o', "FILE", "write here, not to standard output", .text = &given.output},
    {"subtree", 0, "PATH",
     "compare only this timer and those under it: a path such as main/step, or the end of "
     "one. With a log, a region",
     .text = &given.compare.subtree},
    {"by-name", 0, NULL, "pair timers by name, whoever called them, as for a log",
     .flag = &given.compare.by_name},
    {"top", 0, "N", "rows in each ranking of the text; 20 unless given, and 0 is all",
     .count = &given.top},
    {"fail-over", 0, "PERCENT",
     "exit with 1 if the run, or any timer's inclusive time, grew by more than this",
     .number = &given.compare.fail_over},
    {"floor", 0, "SECONDS", "growth of this much or less never fails; 0.01 unless given",
     .number = &given.compare.floor_seconds},
    {"totals", 0, NULL, "make no allowance for a different number of steps",
     .flag = &given.compare.totals},
};

static const tpi_cli_command command = {
    .name = "diff",
    .usage = "BEFORE AFTER [OPTIONS]",
    .about = "Says how much slower or faster the second run is, which timers explain that, and "
             "which findings came and went. Then ranks what changed in time, calls and peak "
             "memory, and lists "
             "the timers that appeared or went and the parameters that differ. Each run is a "
             "saved profile or an AMReX log; - is standard input.",
    .examples = "tinyprof diff last-week.json today.json\n"
                "tinyprof diff old-job.log today.json --format html -o diff.html\n"
                "# In CI: fail if anything in the time step is more than 10% slower\n"
                "tinyprof diff main.json branch.json --subtree main/step --fail-over 10\n",
    .options = options,
    .option_count = TPI_COUNT(options),
};

static int print(const tpi_comparison *c) {
    int format = given.json               ? JSON
                 : given.format == UNSAID ? tpi_cli_format_of(given.output, formats)
                                          : given.format;
    tpi_text out = {0};
    if (format == JSON)
        tpi_report_diff_json(c, false, &out);
    else if (format == HTML)
        tpi_report_diff_html(c, &out);
    else
        tpi_report_diff_text(c, given.top, tpi_cli_colour(given.output), &out);
    int status = tpi_cli_write(given.output, &out);
    /* The text shows them itself, but nobody may be reading the other outputs. */
    for (size_t i = 0; (format != TEXT || given.output) && i < c->warning_count; i++)
        tpi_warn("warning: %s", c->warnings[i]);
    if (c->failures)
        TPI_CLI_FAIL("%s is slower than %s by more than %g%% in %zu %s",
                     c->options.names[TPI_AFTER], c->options.names[TPI_BEFORE],
                     c->options.fail_over, c->failures, c->failures == 1 ? "place" : "places");
    return status;
}

int tpi_cli_diff(int argc, char **argv) {
    tpi_cli_words words = tpi_cli_parse(&command, argc, argv);
    if (words.count != TPI_SIDES)
        TPI_CLI_USAGE_ERROR(&command, "diff needs two files, not %zu", words.count);
    if (strcmp(words.items[TPI_BEFORE], "-") == 0 && strcmp(words.items[TPI_AFTER], "-") == 0)
        TPI_CLI_USAGE_ERROR(&command, "only one run can come from standard input");
    tpi_cli_spare_inputs(&command, given.output, words);
    tpi_cli_hush_notes();
    static tpi_profile runs[TPI_SIDES];
    for (int side = 0; side < TPI_SIDES; side++) {
        runs[side] = tpi_cli_read_profile(words.items[side]);
        tpi_cli_analyse(&runs[side]);
        given.compare.runs[side] = &runs[side];
        given.compare.names[side] = tpi_cli_input_name(words.items[side]);
    }
    given.compare.gate = given.compare.fail_over >= 0;
    tpi_comparison comparison;
    TPI_CLI_CHECK(tpi_compare_runs(&given.compare, &comparison));
    return print(&comparison);
}
