/* tinyprof scale. */
#include "command/html/scale.h"

#include "command/cli/cli.h"
#include "command/cli/input.h"

#include <ctype.h>
#include <string.h>

enum { UNSAID = -1, TEXT, CSV, JSON, HTML };
static const char *const formats[] = {"text", "csv", "json", "html", NULL};

static struct {
    tpi_study study;
    int format;
    size_t top;
    const char *output, *ranks, *threads, *steps;
} given = {.format = UNSAID, .top = 10};

static const tpi_cli_option options[] = {
    {"format", 'f', "FORMAT",
     "what to write; by default, what the ending of the output file suggests, or else text",
     .choice = &given.format, .choices = formats},
    {"output", 'o', "FILE", "write here, not to standard output", .text = &given.output},
    {"weak", 0, NULL, "the problem grew with the ranks and threads, so the time should stay",
     .flag = &given.study.is_weak},
    {"top", 0, "N", "rows in each table of the text; 10 unless given, and 0 is all",
     .count = &given.top},
    {"totals", 0, NULL, "make no allowance for a different number of steps",
     .flag = &given.study.uses_totals},
    {"ranks", 0, "N,...",
     "each run's ranks, in the order of the files, or one number for all; 0 is what the file says",
     .text = &given.ranks},
    {"threads", 0, "N,...", "likewise, the threads of one rank", .text = &given.threads},
    {"steps", 0, "N,...", "likewise, the steps", .text = &given.steps},
};

static const tpi_cli_command command = {
    .name = "scale",
    .usage = "PROFILE_OR_AMREX_LOG... [OPTIONS]",
    .about = "Sets runs of one program side by side, by their ranks and threads: speed-up, "
             "efficiency, and the timers that stop scaling. Of repeated runs, the median counts. "
             "- is standard input.",
    .examples = "tinyprof scale 1-rank.json 8-ranks.json 64-ranks.json\n"
                "tinyprof scale --weak job-*.log -o scaling.html\n"
                "# A program that marks no steps, in runs of different lengths\n"
                "tinyprof scale small.json large.json --steps 100,400\n",
    .options = options,
    .option_count = TPI_COUNT(options),
};

/* A number for each run; all 0 without a list. */
static const uint64_t *numbers_of(const char *option, const char *list, size_t runs) {
    uint64_t *numbers = TPI_NEW(&given.study.pool, uint64_t, runs);
    TPI_CLI_CHECK_MEMORY(numbers);
    size_t count = 0;
    for (const char *at = list; at; count++) {
        char *end = NULL;
        unsigned long long number = strtoull(at, &end, 10);
        if (!isdigit((unsigned char)at[strspn(at, " ")]) || (*end && *end != ',') ||
            number > INT64_MAX)
            TPI_CLI_USAGE_ERROR(&command, "--%s takes whole numbers with commas between, not '%s'",
                                option, list);
        if (count < runs)
            numbers[count] = number;
        at = *end ? end + 1 : NULL;
    }
    if (count > 1 && count != runs)
        TPI_CLI_USAGE_ERROR(&command, "--%s has %zu numbers, but the files hold %zu run%s", option,
                            count, runs, runs == 1 ? "" : "s");
    for (size_t i = 1; count == 1 && i < runs; i++)
        numbers[i] = *numbers;
    return numbers;
}

static void read_runs(tpi_study *study, tpi_cli_words words) {
    tpi_cli_hush_notes();
    tpi_cli_jobs jobs = tpi_cli_read_jobs(words.items, words.count);
    const uint64_t *ranks = numbers_of("ranks", given.ranks, jobs.count);
    const uint64_t *threads = numbers_of("threads", given.threads, jobs.count);
    const uint64_t *steps = numbers_of("steps", given.steps, jobs.count);
    study->runs = TPI_NEW(&study->pool, tpi_study_run, jobs.count);
    TPI_CLI_CHECK_MEMORY(study->runs);
    for (size_t i = 0; i < jobs.count; i++)
        study->runs[study->run_count++] = (tpi_study_run){&jobs.profiles[i], jobs.names[i],
                                                          ranks[i], threads[i], .steps = steps[i]};
}

int tpi_cli_scale(int argc, char **argv) {
    tpi_cli_words words = tpi_cli_parse(&command, argc, argv);
    if (!words.count)
        TPI_CLI_USAGE_ERROR(&command, "name the profiles or logs of the runs");
    tpi_cli_spare_inputs(&command, given.output, words);
    int format = given.format == UNSAID ? tpi_cli_format_of(given.output, formats) : given.format;
    tpi_study *study = &given.study;
    read_runs(study, words);
    tp_status status = tpi_study_derive(study);
    /* The text shows them itself, but nobody may be reading the other outputs. */
    bool are_shown = status == TP_OK && format == TEXT && !given.output;
    for (size_t i = 0; !are_shown && i < study->warnings.count; i++)
        tpi_warn("warning: %s", study->warnings.lines[i]);
    TPI_CLI_CHECK(status);
    tpi_text out = {0};
    if (format == TEXT)
        tpi_study_text(study, given.top, tpi_cli_colour(given.output), &out);
    else
        (format == CSV    ? tpi_study_csv
         : format == JSON ? tpi_study_json
                          : tpi_study_html)(study, &out);
    return tpi_cli_write(given.output, &out);
}
