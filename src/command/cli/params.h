/* What the subcommands of `tinyprof params` share. */
#ifndef TPI_CLI_PARAMS_H
#define TPI_CLI_PARAMS_H

#include "command/cli/cli.h"
#include "core/params/params.h"

int tpi_cli_params_dump(int argc, char **argv);
int tpi_cli_params_get(int argc, char **argv);
int tpi_cli_params_check(int argc, char **argv);
int tpi_cli_params_list(int argc, char **argv);

typedef struct tpi_cli_inputs {
    tpi_cli_list defines;
    const char *parser_prefix;
    char **words; /* those before "--" that are not options */
    size_t count;
} tpi_cli_inputs;

/* Two rows of an option table. */
#define TPI_CLI_INPUTS_OPTIONS(inputs)                                                             \
    {.name = "define",                                                                             \
     .letter = 'D',                                                                                \
     .value = "NAME=VALUE",                                                                        \
     .list = &(inputs).defines,                                                                    \
     .help = "set a name for #if and #ifdef; AMREX_SPACEDIM is 3 unless set"},                     \
    {                                                                                              \
        .name = "parser-prefix", .value = "PREFIX", .text = &(inputs).parser_prefix,               \
        .help = "also look up the names in expressions under PREFIX, such as my_constants"         \
    }

/* Like tpi_cli_parse, and applies the options to the global set. After the first word, one that
 * starts with a dash is an override, such as the -8 of `a = -8`, unless it is in the table
 * or near one that is. */
int tpi_cli_params_parse(const tpi_cli_command *command, int argc, char **argv,
                         tpi_cli_inputs *inputs);
/* Loads the global set as a program would, from the words after the first `skipped`. */
tp_status tpi_cli_params_load(const tpi_cli_inputs *inputs, size_t skipped);
/* The global set's keys, ending with NULL; release with free. NULL if memory ran out. */
const char **tpi_cli_params_keys(void);

#endif
