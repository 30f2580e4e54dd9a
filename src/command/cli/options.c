/* Reading a command line against a command's tables. */
#include "base/memory.h"
#include "base/suggest.h"
#include "command/cli/cli.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <string.h>

/* getopt_long gives WORD for one that is no option, and FIRST_NAME + i for the name of option i. */
enum { WORD_BYTES = 256, WORD = 1, FIRST_NAME = 256 };

/* For as long as the process lasts. */
static tpi_pool pool;

_Noreturn static void unknown(const tpi_cli_command *command, const char *kind, const char *typed,
                              const char *suggestion) {
    if (!suggestion)
        TPI_CLI_USAGE_ERROR(command, "unknown %s '%s'", kind, typed);
    TPI_CLI_USAGE_ERROR(command, "unknown %s '%s'; did you mean '%s'?", kind, typed, suggestion);
}

/* Among the first `count` options, the name that is nearest to `typed`, or NULL. */
static const char *nearest_option(const tpi_cli_command *command, size_t count, const char *typed) {
    tpi_suggestion nearest = {.typed = typed};
    for (size_t i = 0; i < count; i++)
        tpi_suggest_offer(&nearest, tpi_cli_option_at(command, i)->name);
    return nearest.best;
}

_Noreturn static void unknown_option(const tpi_cli_command *command, const char *word) {
    char typed[WORD_BYTES], meant[WORD_BYTES];
    tpi_format(typed, sizeof typed, "%.*s", (int)strcspn(word, "="), word);
    const char *best =
        nearest_option(command, command->option_count + 1, typed + strspn(typed, "-"));
    unknown(command, "option", typed, best ? tpi_format(meant, sizeof meant, "--%s", best) : NULL);
}

/* The option for which getopt_long gave `code`, unless it was too lenient with `word`: "--out" is
 * no option, nor is "-hx", and "-output" is a slip, not "-o utput". */
static const tpi_cli_option *option_of(const tpi_cli_command *command, int code, const char *word) {
    const tpi_cli_option *found = NULL;
    for (size_t i = 0; i <= command->option_count; i++) {
        const tpi_cli_option *option = tpi_cli_option_at(command, i);
        if (strcmp(option->name, word + 1) == 0)
            return NULL;
        if (code == FIRST_NAME + (int)i
                ? strcspn(word + 2, "=") == strlen(option->name)
                : code && code == option->letter && (option->value || !word[2]))
            found = option;
    }
    return found;
}

/* A value may be -h, or start with two dashes, but hardly with a misspelt option. */
static bool is_override(const tpi_cli_command *command, const tpi_cli_option *option,
                        const char *word) {
    return command->takes_overrides && (!option || option->letter == 'h') &&
           !(word[1] == '-' && nearest_option(command, command->option_count, word + 2));
}

static void store_choice(const tpi_cli_command *command, const tpi_cli_option *option,
                         const char *value) {
    char buffer[WORD_BYTES];
    tpi_text all = tpi_text_in(buffer, sizeof buffer);
    tpi_suggestion nearest = {.typed = value};
    for (int i = 0; option->choices[i]; i++) {
        if (strcmp(option->choices[i], value) == 0) {
            *option->choice = i;
            return;
        }
        tpi_suggest_offer(&nearest, option->choices[i]);
        tpi_printf(&all, "%s%s", i ? ", " : "", option->choices[i]);
    }
    if (nearest.best)
        tpi_printf(&all, "; did you mean '%s'?", nearest.best);
    TPI_CLI_USAGE_ERROR(command, "--%s '%s' is not one of %s", option->name, value, buffer);
}

static void store_number(const tpi_cli_command *command, const tpi_cli_option *option,
                         const char *value) {
    char *end = NULL;
    double number = strtod(value, &end);
    bool per_cent = strcmp(end, "%") == 0 && strcmp(option->value, "PERCENT") == 0;
    if (end == value || (*end && !per_cent) || !isfinite(number) || number < 0)
        TPI_CLI_USAGE_ERROR(command, "--%s needs a number, 0 or more, not '%s'", option->name,
                            value);
    *option->number = number;
}

static void store_count(const tpi_cli_command *command, const tpi_cli_option *option,
                        const char *value) {
    errno = 0;
    unsigned long count = strtoul(value, NULL, 10);
    if (errno || !*value || value[strspn(value, "0123456789")])
        TPI_CLI_USAGE_ERROR(command, "--%s needs a whole number, 0 or more, not '%s'", option->name,
                            value);
    *option->count = count;
}

/* `code` and optarg are what getopt_long made of `word`. */
static void store(const tpi_cli_command *command, const tpi_cli_option *option, int code,
                  const char *word) {
    if (code == '?')
        TPI_CLI_USAGE_ERROR(command, "--%s takes no value", option->name);
    if (code == ':')
        TPI_CLI_USAGE_ERROR(command, "--%s needs a value: %s", option->name, option->value);
    if (option->letter == 'h')
        tpi_cli_help(command);
    char *value = optarg == word + 2 && *optarg == '=' ? optarg + 1 : optarg; /* -o=x */
    if (option->flag)
        *option->flag = true;
    else if (option->choice)
        store_choice(command, option, value);
    else if (option->number)
        store_number(command, option, value);
    else if (option->count)
        store_count(command, option, value);
    else if (option->list)
        TPI_APPEND(&pool, option->list->items, option->list->count, value);
    else
        *option->text = value;
    TPI_CLI_CHECK_MEMORY(!pool.failed);
}

tpi_cli_words tpi_cli_parse(const tpi_cli_command *command, int argc, char **argv) {
    /* The - keeps the words in order, even under POSIXLY_CORRECT; the : leaves errors to us. */
    char letters[WORD_BYTES];
    tpi_text text = tpi_text_in(letters, sizeof letters);
    tpi_put(&text, "-:");
    struct option *names = TPI_NEW(&pool, struct option, command->option_count + 2);
    TPI_CLI_CHECK_MEMORY(names);
    for (size_t i = 0; i <= command->option_count; i++) {
        const tpi_cli_option *option = tpi_cli_option_at(command, i);
        names[i] = (struct option){option->name, option->value ? required_argument : no_argument,
                                   NULL, FIRST_NAME + (int)i};
        if (option->letter)
            tpi_printf(&text, "%c%s", option->letter, option->value ? ":" : "");
    }
    tpi_cli_words words = {.items = argv + 1};
    int at = 1;
    for (;;) {
        optind = 0; /* afresh at each word, or it would take the override -8.5 letter by letter */
        int code = getopt_long(argc - at + 1, argv + at - 1, letters, names, NULL);
        if (code == -1)
            break;
        char *word = argv[at++];
        const tpi_cli_option *option =
            code == WORD ? NULL
                         : option_of(command, code == '?' || code == ':' ? optopt : code, word);
        if (code == WORD || (words.count && is_override(command, option, word))) {
            words.items[words.count++] = word;
            continue;
        }
        if (!option)
            unknown_option(command, word);
        store(command, option, code, word);
        at += optind > 2; /* its value was the next word */
    }
    words.before_dashes = words.count;
    while (++at < argc)
        words.items[words.count++] = argv[at];
    words.items[words.count] = NULL;
    return words;
}

int tpi_cli_dispatch(const tpi_cli_command *command, int argc, char **argv) {
    static char help_flag[] = "--help";
    if (argc < 2) {
        char buffer[WORD_BYTES];
        tpi_text all = tpi_text_in(buffer, sizeof buffer);
        for (size_t i = 0; i < command->subcommand_count; i++)
            tpi_printf(&all, "%s%s", i ? ", " : "", command->subcommands[i].name);
        TPI_CLI_USAGE_ERROR(command, "name a command: %s", buffer);
    }
    bool help_word = strcmp(argv[1], "help") == 0;
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || (help_word && argc == 2))
        tpi_cli_help(command);
    if (help_word) { /* "help A B" is "A B --help" */
        memmove(argv + 1, argv + 2, (size_t)(argc - 2) * sizeof *argv);
        argv[argc - 1] = help_flag;
        return tpi_cli_dispatch(command, argc, argv);
    }
    tpi_suggestion nearest = {.typed = argv[1]};
    for (size_t i = 0; i < command->subcommand_count; i++) {
        if (strcmp(command->subcommands[i].name, argv[1]) == 0)
            return command->subcommands[i].run(argc - 1, argv + 1);
        tpi_suggest_offer(&nearest, command->subcommands[i].name);
    }
    tpi_suggest_offer(&nearest, "help");
    if (argv[1][0] == '-')
        unknown_option(command, argv[1]);
    unknown(command, "command", argv[1], nearest.best);
}
