/* What the subcommands share: options, help, errors and output. An error ends the process, which
 * also releases what a subcommand holds. */
#ifndef TPI_CLI_CLI_H
#define TPI_CLI_CLI_H

#include "base/error.h"
#include "base/text.h"

#include <stdlib.h>

enum { TPI_EXIT_OK = 0, TPI_EXIT_FAILURE = 1, TPI_EXIT_USAGE = 2 };

/* argv[0] is the subcommand's own name. Each gives the exit status. */
int tpi_cli_params(int argc, char **argv);
int tpi_cli_params_list(int argc, char **argv);
int tpi_cli_report(int argc, char **argv);
int tpi_cli_diff(int argc, char **argv);
int tpi_cli_scale(int argc, char **argv);
int tpi_cli_run(int argc, char **argv);
int tpi_cli_watch(int argc, char **argv);

/* It lasts as long as the process. */
typedef struct tpi_cli_list {
    char **items;
    size_t count;
} tpi_cli_list;

/* Takes `--name VALUE`, `--name=VALUE`, `-l VALUE` and `-lVALUE`. Set exactly one destination; it
 * keeps its value unless the option is given. If it is repeated the last wins, except in a list. */
typedef struct tpi_cli_option {
    const char *name;  /* without the dashes */
    char letter;       /* or 0 */
    const char *value; /* its name in the help, such as "FILE"; NULL for a flag */
    const char *help;  /* wrapped when printed; the choices are added to it */
    bool *flag;
    const char **text;
    tpi_cli_list *list;
    double *number; /* finite, and not negative */
    size_t *count;  /* a whole number, 0 or more */
    int *choice;    /* a place in `choices`, which ends with NULL */
    const char *const *choices;
} tpi_cli_option;

typedef struct tpi_cli_subcommand {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} tpi_cli_subcommand;

typedef struct tpi_cli_command {
    const char *name;     /* "params dump"; "" for tinyprof itself */
    const char *usage;    /* what follows the name: "BEFORE AFTER [OPTIONS]" */
    const char *about;    /* wrapped when printed; \n starts a new line */
    const char *examples; /* lines that end in \n; one that starts with # is a comment */
    const tpi_cli_option *options;
    size_t option_count;
    const tpi_cli_subcommand *subcommands; /* for tpi_cli_dispatch */
    size_t subcommand_count;
    /* After the first word, one that starts with a dash, such as the -8 of `a = -8`, is a word too,
     * unless it is in `options` or near one that is. */
    bool takes_overrides;
} tpi_cli_command;

/* The words that are not options, in order. "-" is one. items[count] is NULL. */
typedef struct tpi_cli_words {
    char **items;
    size_t count;
    size_t before_dashes; /* how many came before "--"; `count` if there was none */
} tpi_cli_words;

/* One of the command's options; at option_count, the --help that all have. */
const tpi_cli_option *tpi_cli_option_at(const tpi_cli_command *command, size_t index);

/* Reads argv from 1, and moves the words to its front. Options may stand anywhere before "--". */
tpi_cli_words tpi_cli_parse(const tpi_cli_command *command, int argc, char **argv);

/* Runs the subcommand that argv[1] names, and gives its exit status. */
int tpi_cli_dispatch(const tpi_cli_command *command, int argc, char **argv);

_Noreturn void tpi_cli_help(const tpi_cli_command *command);
/* Prints the usage line, and where to find the help. */
_Noreturn void tpi_cli_usage(const tpi_cli_command *command);
#define TPI_CLI_USAGE_ERROR(command, ...) (tpi_warn(__VA_ARGS__), tpi_cli_usage(command))
#define TPI_CLI_FAIL(...) (tpi_warn(__VA_ARGS__), exit(TPI_EXIT_FAILURE))
/* Fails with tp_last_error unless `status` is TP_OK. */
#define TPI_CLI_CHECK(status) ((status) == TP_OK ? (void)0 : TPI_CLI_FAIL("%s", tp_last_error()))
#define TPI_CLI_CHECK_MEMORY(had) ((had) ? (void)0 : TPI_CLI_FAIL("out of memory"))

/* Writes all of `text` or none of it to `path`; NULL and "-" are standard output. A text that
 * failed is an error. A closed pipe is a quiet success. Gives the exit status. */
int tpi_cli_write(const char *path, const tpi_text *text);

/* For `tinyprof run`: checks the key=value words, and appends them to TINYPROF_PARAMS. */
void tpi_cli_run_settings(const tpi_cli_command *command, char *const *words, size_t count);

/* In a job of several ranks, what is said between these two is held. If the process exits then, it
 * is said once for all the ranks, and the job is made to end. */
void tpi_cli_hold_refusals(void);
void tpi_cli_release_refusals(void);

/* The place in `formats`, which ends with NULL, of the one that `path` ends in; else 0. */
int tpi_cli_format_of(const char *path, const char *const *formats);

/* A usage error if writing to `path` would replace one of `inputs`. */
void tpi_cli_spare_inputs(const tpi_cli_command *command, const char *path, tpi_cli_words inputs);

/* Continues the last line of `out` with `words`, in lines of 80 columns that start at `indent`. */
void tpi_cli_put_wrapped(tpi_text *out, const char *words, size_t indent);

/* Whether output to `path` (as above) goes to a terminal, and to one that wants colour. */
bool tpi_cli_is_terminal(const char *path);
bool tpi_cli_colour(const char *path);

#endif
