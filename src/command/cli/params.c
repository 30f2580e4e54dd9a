/* The command lines of tinyprof params. command/params does the work. */
#include "command/cli/cli.h"
#include "command/params/subcommands.h"
#include "core/params/characters.h"

#include <errno.h>

/* In the order of tpi_print_type. */
static const char *const types[] = {"string", "double", "int", "long", "bool", NULL};

static struct {
    tpi_cli_list defines;
    const char *parser_prefix;
    int type;
    bool json, origins, strict;
} given;

static const char define_help[] = "set a name for #if and #ifdef; AMREX_SPACEDIM is 3 unless set";
static const char prefix_help[] =
    "also look up the names in expressions under PREFIX, such as my_constants";

static const tpi_cli_option print_options[] = {
    {"json", 0, NULL, "print JSON", .flag = &given.json},
    {"as", 0, "TYPE", "read the values as this type, evaluating expressions", .choice = &given.type,
     .choices = types},
    {"origins", 0, NULL, "say where each key was set, and what that overrode",
     .flag = &given.origins},
    {"define", 'D', "NAME=VALUE", define_help, .list = &given.defines},
    {"parser-prefix", 0, "PREFIX", prefix_help, .text = &given.parser_prefix},
};

static const tpi_cli_option check_options[] = {
    {"strict", 0, NULL, "fail on warnings too", .flag = &given.strict},
    {"define", 'D', "NAME=VALUE", define_help, .list = &given.defines},
    {"parser-prefix", 0, "PREFIX", prefix_help, .text = &given.parser_prefix},
};

static void define(const tpi_cli_command *command, char *word) {
    size_t length = tpi_name_length(word);
    char *end = word + length;
    errno = 0;
    long value = *end == '=' && end[1] ? strtol(end + 1, &end, 10) : 1;
    if (!length || *end || errno)
        TPI_CLI_USAGE_ERROR(command, "--define takes NAME or NAME=INTEGER, not '%s'", word);
    word[length] = '\0';
    TPI_CLI_CHECK(tp_params_define(tp_params_global(), word, value));
}

/* Applies the options to the global set, and leaves only the other words in `argv`, of which the
 * one at `file` may name standard input. Gives the new argc. */
static int parse(const tpi_cli_command *command, int argc, char **argv, int file) {
    static char standard_input[] = "/dev/stdin";
    argc = 1 + (int)tpi_cli_parse(command, argc, argv).before_dashes;
    for (size_t i = 0; i < given.defines.count; i++)
        define(command, given.defines.items[i]);
    if (given.parser_prefix)
        TPI_CLI_CHECK(tp_params_set_parser_prefix(tp_params_global(), given.parser_prefix));
    if (file < argc && strcmp(argv[file], "-") == 0)
        argv[file] = standard_input;
    return argc;
}

static int print(tpi_cli_command command, bool takes_key, int argc, char **argv) {
    command.options = print_options;
    command.option_count = TPI_COUNT(print_options);
    command.takes_overrides = true;
    argc = parse(&command, argc, argv, 1 + takes_key);
    if (takes_key && argc < 2)
        TPI_CLI_USAGE_ERROR(&command, "name the key to get");
    if (given.json && given.origins)
        TPI_CLI_USAGE_ERROR(&command, "--origins writes comments, which --json cannot hold");
    /* The key stands where a program's name would. */
    TPI_CLI_CHECK(tp_params_load_args(tp_params_global(), argc - takes_key, argv + takes_key));
    tpi_text out = {0};
    const tpi_printer printer = {(tpi_print_type)given.type, given.json, given.origins, &out};
    TPI_CLI_CHECK(takes_key ? tpi_params_get(&printer, argv[1]) : tpi_params_dump(&printer));
    return tpi_cli_write(NULL, &out);
}

static int dump(int argc, char **argv) {
    tpi_cli_command command = {
        .name = "params dump",
        .usage = "[OPTIONS] [FILE] [key=value ...]",
        .about =
            "Reads the environment, FILE and the overrides as a program would, and prints each "
            "key's last definition as an inputs file that reads back to the same values. With "
            "--as, it prints only the keys that read as that type.",
        .examples = "tinyprof params dump inputs amr.max_level=2 --origins\n"
                    "tinyprof params dump --json --as double inputs\n",
    };
    return print(command, false, argc, argv);
}

static int get(int argc, char **argv) {
    tpi_cli_command command = {
        .name = "params get",
        .usage = "[OPTIONS] KEY [FILE] [key=value ...]",
        .about = "Prints the values of KEY on one line. It fails if KEY is not set, or is not of "
                 "the type asked for.",
        .examples =
            "tinyprof params get amr.n_cell inputs\n"
            "tinyprof params get stop_time inputs --as double --parser-prefix my_constants\n",
    };
    return print(command, true, argc, argv);
}

static int check(int argc, char **argv) {
    static const tpi_cli_command command = {
        .name = "params check",
        .usage = "[OPTIONS] FILE [key=value ...]",
        .about =
            "Reports every error in FILE and the files that it includes: bad syntax, cycles, and "
            "tiny_profiler keys that are unknown or have bad values. It warns where AMReX would "
            "read something that the author did not mean. The exit status is 1 after an error.",
        .examples = "tinyprof params check inputs\n"
                    "tinyprof params check inputs --define AMREX_SPACEDIM=2 --strict\n",
        .options = check_options,
        .option_count = TPI_COUNT(check_options),
        .takes_overrides = true,
    };
    argc = parse(&command, argc, argv, 1);
    if (argc < 2)
        TPI_CLI_USAGE_ERROR(&command, "name the inputs file to check");
    tpi_text out = {0};
    bool passed = tpi_params_check(argc, argv, given.parser_prefix, given.strict, &out);
    int status = tpi_cli_write(NULL, &out);
    return passed ? status : TPI_EXIT_FAILURE;
}

static const tpi_cli_subcommand subcommands[] = {
    {"dump", dump, "print the values that a program would read"},
    {"get", get, "print the values of one key"},
    {"check", check, "report every error in an inputs file"},
    {"list", tpi_cli_params_list, "describe tinyprof's own parameters"},
};

int tpi_cli_params(int argc, char **argv) {
    static const tpi_cli_command command = {
        .name = "params",
        .usage = "COMMAND [ARGUMENTS]",
        .about = "Reads inputs files as AMReX's ParmParse does, and as a program that uses "
                 "tinyprof would.",
        .examples = "tinyprof params check inputs\n"
                    "tinyprof params dump inputs amr.max_level=2\n"
                    "tinyprof params get amr.n_cell inputs\n",
        .subcommands = subcommands,
        .subcommand_count = TPI_COUNT(subcommands),
    };
    return tpi_cli_dispatch(&command, argc, argv);
}
