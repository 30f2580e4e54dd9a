/* tinyprof params: finds the subcommand, and loads inputs as a program would. */
#include "command/cli/params.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "core/params/characters.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const tpi_cli_subcommand subcommands[] = {
    {"dump", tpi_cli_params_dump, "print the values that a program would read"},
    {"get", tpi_cli_params_get, "print the values of one key"},
    {"check", tpi_cli_params_check, "report every error in an inputs file"},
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

static int define(const tpi_cli_command *command, char *word) {
    size_t length = tpi_name_length(word);
    char *end = word + length;
    errno = 0;
    long value = *end == '=' && end[1] ? strtol(end + 1, &end, 10) : 1;
    if (!length || *end || errno)
        return tpi_cli_usage_error(command, "--define takes NAME or NAME=INTEGER, not '%s'", word);
    word[length] = '\0';
    if (tp_params_define(tp_params_global(), word, value) != TP_OK)
        return tpi_cli_fail("%s", tp_last_error());
    return TPI_CLI_CONTINUE;
}

static int prepare(const tpi_cli_command *command, const tpi_cli_inputs *inputs) {
    if (inputs->parser_prefix &&
        tp_params_set_parser_prefix(tp_params_global(), inputs->parser_prefix) != TP_OK)
        return tpi_cli_fail("%s", tp_last_error());
    int status = TPI_CLI_CONTINUE;
    for (size_t i = 0; i < inputs->defines.count && status == TPI_CLI_CONTINUE; i++)
        status = define(command, inputs->defines.items[i]);
    return status;
}

/* Whether `word` is an option of `command`, and whether the next word is its value. */
static bool is_option(const tpi_cli_command *command, const char *word, bool *takes_next) {
    size_t length = strcspn(word, "=");
    for (size_t i = 0; i < command->option_count && word[0] == '-'; i++) {
        const tpi_cli_option *option = &command->options[i];
        bool is_long = word[1] == '-' && tpi_spells(word + 2, length - 2, option->name);
        if (is_long || (option->letter && word[1] == option->letter)) {
            *takes_next = option->value && !word[is_long ? length : 2];
            return true;
        }
    }
    return false;
}

/* A value may start with two dashes, but hardly with a misspelt option. */
static bool is_near_option(const tpi_cli_command *command, const char *word) {
    if (strncmp(word, "--", 2) != 0)
        return false;
    tpi_suggestion nearest = {.typed = word + 2};
    for (size_t i = 0; i < command->option_count; i++)
        tpi_suggest_offer(&nearest, command->options[i].name);
    return nearest.best;
}

int tpi_cli_params_parse(const tpi_cli_command *command, int argc, char **argv,
                         tpi_cli_inputs *inputs) {
    static tpi_pool pool;
    inputs->words = TPI_NEW(&pool, char *, (size_t)argc);
    if (!inputs->words)
        return tpi_cli_fail("out of memory");
    int options = 1;
    for (int at = 1; at < argc && strcmp(argv[at], "--") != 0; at++) {
        bool takes_next = false, leads = !inputs->count && argv[at][0] == '-' && argv[at][1];
        if (!is_option(command, argv[at], &takes_next) && !leads &&
            !is_near_option(command, argv[at])) {
            inputs->words[inputs->count++] = argv[at];
            continue;
        }
        argv[options++] = argv[at];
        if (takes_next && at + 1 < argc)
            argv[options++] = argv[++at];
    }
    tpi_cli_words none;
    int status = tpi_cli_parse(command, options, argv, &none);
    return status == TPI_CLI_CONTINUE ? prepare(command, inputs) : status;
}

tp_status tpi_cli_params_load(const tpi_cli_inputs *inputs, size_t skipped) {
    static char program[] = "tinyprof", standard_input[] = "/dev/stdin";
    size_t count = inputs->count - skipped;
    char **argv = tpi_calloc(count + 2, sizeof *argv);
    if (!argv)
        return TPI_FAIL(TP_NO_MEMORY, "out of memory");
    argv[0] = program;
    memcpy(argv + 1, inputs->words + skipped, count * sizeof *argv);
    if (count && strcmp(argv[1], "-") == 0)
        argv[1] = standard_input;
    tp_status status = tp_params_load_args(tp_params_global(), (int)count + 1, argv);
    free(argv);
    return status;
}

const char **tpi_cli_params_keys(void) {
    size_t count = tp_params_keys(tp_params_global(), NULL, 0);
    const char **keys = tpi_calloc(count + 1, sizeof *keys);
    if (keys)
        tp_params_keys(tp_params_global(), keys, count);
    return keys;
}
