/* The tinyprof command: finds the subcommand and runs it. */
#include "command/cli/cli.h"

#include <string.h>

static const tpi_cli_subcommand subcommands[] = {
    {"report", tpi_cli_report, "write the report of a saved profile or an AMReX log"},
    {"diff", tpi_cli_diff, "show what changed between two runs"},
    {"scale", tpi_cli_scale, "show how runs scale with their ranks and threads"},
    {"watch", tpi_cli_watch, "follow a running job through its checkpoints"},
    {"params", tpi_cli_params, "check an inputs file, or print the values that it gives"},
    {"run", tpi_cli_run, "profile a Kokkos or MPI program without rebuilding it"},
};

static const tpi_cli_option options[] = {
    {.name = "version", .letter = 'V', .help = "show the version"},
};

static const tpi_cli_command tinyprof = {
    .name = "",
    .usage = "COMMAND [ARGUMENTS]",
    .about = "Reads the profiles that tinyprof saves, the TinyProfiler tables in AMReX job logs, "
             "and inputs files. Each command has a --help of its own.",
    .examples = "tinyprof report profile.json\n"
                "tinyprof report profile.json --format html -o profile.html\n"
                "tinyprof diff last-week.log profile.json\n"
                "tinyprof params check inputs\n",
    .options = options,
    .option_count = TPI_COUNT(options),
    .subcommands = subcommands,
    .subcommand_count = TPI_COUNT(subcommands),
};

static int print_version(void) {
    tpi_text text = {0};
    tpi_put(&text, "tinyprof " TP_VERSION "\n");
    return tpi_cli_write(NULL, &text);
}

int main(int argc, char **argv) {
    if (argc > 1 && (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0))
        return print_version();
    return tpi_cli_dispatch(&tinyprof, argc, argv);
}
