/* tinyprof diff. */
#include "command/diff/diff.h"

#include "base/error.h"
#include "command/cli/cli.h"
#include "command/cli/input.h"
#include "command/html/html.h"

#include <string.h>

enum { UNSAID = -1, TEXT, JSON, HTML };
static const char *const formats[] = {"text", "json", "html", NULL};

typedef struct diff_request {
    tpi_compare_options compare;
    int format;
    size_t top;
    const char *paths[TPI_SIDES], *output;
} diff_request;

static int parse(int argc, char **argv, diff_request *r) {
    bool json = false;
    const tpi_cli_option options[] = {
        {"format", 'f', "FORMAT",
         "what to write; by default, what the ending of the output file suggests, or else text",
         .choice = &r->format, .choices = formats},
        {"json", 0, NULL, "the same as --format json", .flag = &json},
        {"output", 'o', "FILE", "write here, not to standard output", .text = &r->output},
        {"subtree", 0, "PATH",
         "compare only this timer and those under it: a path such as main/step, or the end of "
         "one. With a log, a region",
         .text = &r->compare.subtree},
        {"by-name", 0, NULL, "pair timers by name, whoever called them, as for a log",
         .flag = &r->compare.by_name},
        {"top", 0, "N", "rows in each ranking of the text; 20 unless given, and 0 is all",
         .count = &r->top},
        {"fail-over", 0, "PERCENT",
         "exit with 1 if the run, or any timer's inclusive time, grew by more than this",
         .number = &r->compare.fail_over},
        {"floor", 0, "SECONDS", "growth of this much or less never fails; 0.01 unless given",
         .number = &r->compare.floor_seconds},
        {"totals", 0, NULL, "make no allowance for a different number of steps",
         .flag = &r->compare.totals},
    };
    const tpi_cli_command command = {
        .name = "diff",
        .usage = "BEFORE AFTER [OPTIONS]",
        .about = "Ranks what changed between two runs in time, calls and peak memory, and lists "
                 "the timers that appeared or went and the parameters that differ. Each run is a "
                 "saved profile or an AMReX log; - is standard input.",
        .examples = "tinyprof diff last-week.json today.json\n"
                    "tinyprof diff old-job.log today.json --format html -o diff.html\n"
                    "# In CI: fail if anything in the time step is more than 10% slower\n"
                    "tinyprof diff main.json branch.json --subtree main/step --fail-over 10\n",
        .options = options,
        .option_count = TPI_COUNT(options),
    };
    tpi_cli_words words;
    int status = tpi_cli_parse(&command, argc, argv, &words);
    if (status != TPI_CLI_CONTINUE)
        return status;
    if (words.count != TPI_SIDES)
        return TPI_CLI_USAGE_ERROR(&command, "diff needs two files, not %zu", words.count);
    if (strcmp(words.items[TPI_BEFORE], "-") == 0 && strcmp(words.items[TPI_AFTER], "-") == 0)
        return TPI_CLI_USAGE_ERROR(&command, "only one run can come from standard input");
    for (int side = 0; side < TPI_SIDES; side++) {
        r->paths[side] = words.items[side];
        r->compare.names[side] = tpi_cli_input_name(words.items[side]);
    }
    r->compare.gate = r->compare.fail_over >= 0;
    r->format = json                  ? JSON
                : r->format == UNSAID ? tpi_cli_format_of(r->output, formats)
                                      : r->format;
    return tpi_cli_spare_inputs(&command, r->output, &words);
}

static int print(const diff_request *r, const tpi_comparison *comparison) {
    tpi_text out = {0};
    bool made = r->format == JSON ? tpi_report_diff_json(comparison, false, &out)
                : r->format == HTML
                    ? tpi_report_diff_html(comparison, &out)
                    : tpi_report_diff_text(comparison, r->top, tpi_cli_colour(r->output), &out);
    int status = made ? tpi_cli_write(r->output, &out) : TPI_CLI_FAIL("out of memory");
    tpi_text_release(&out);
    /* The text shows them itself, but nobody may be reading the other outputs. */
    for (size_t i = 0; (r->format != TEXT || r->output) && i < comparison->warning_count; i++)
        tpi_warn("warning: %s", comparison->warnings[i]);
    if (comparison->failures)
        return TPI_CLI_FAIL("%s is slower than %s by more than %g%% in %zu %s",
                            r->compare.names[TPI_AFTER], r->compare.names[TPI_BEFORE],
                            r->compare.fail_over, comparison->failures,
                            comparison->failures == 1 ? "place" : "places");
    return status;
}

int tpi_cli_diff(int argc, char **argv) {
    tpi_profile runs[TPI_SIDES];
    diff_request r = {.compare = {.runs = {&runs[TPI_BEFORE], &runs[TPI_AFTER]},
                                  .fail_over = -1,
                                  .floor_seconds = 0.01},
                      .format = UNSAID,
                      .top = 20};
    int status = parse(argc, argv, &r);
    if (status != TPI_CLI_CONTINUE)
        return status;
    tpi_comparison comparison = {0};
    tpi_profile_init(&runs[TPI_BEFORE]);
    tpi_profile_init(&runs[TPI_AFTER]);
    bool compared = tpi_cli_read_profile(r.paths[TPI_BEFORE], &runs[TPI_BEFORE]) == TP_OK &&
                    tpi_cli_read_profile(r.paths[TPI_AFTER], &runs[TPI_AFTER]) == TP_OK &&
                    tpi_compare_runs(&r.compare, &comparison) == TP_OK;
    status = compared ? print(&r, &comparison) : TPI_CLI_FAIL("%s", tp_last_error());
    tpi_comparison_release(&comparison);
    tpi_profile_release(&runs[TPI_BEFORE]);
    tpi_profile_release(&runs[TPI_AFTER]);
    return status;
}
