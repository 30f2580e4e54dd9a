/* Reading a command line against a command's tables. */
#include "base/memory.h"
#include "base/suggest.h"
#include "command/cli/cli.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BYTES = 256 };

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int unknown_option(const tpi_cli_command *command, const char *word) {
    char typed[WORD_BYTES], meant[WORD_BYTES];
    tpi_format(typed, sizeof typed, "%.*s", (int)strcspn(word, "="), word);
    tpi_suggestion nearest = {.typed = typed + strspn(typed, "-")};
    for (size_t i = 0; i < command->option_count; i++)
        tpi_suggest_offer(&nearest, command->options[i].name);
    tpi_suggest_offer(&nearest, "help");
    return tpi_cli_unknown(command, "option", typed,
                           nearest.best ? tpi_format(meant, sizeof meant, "--%s", nearest.best)
                                        : NULL);
}

/* Also gives the value, if it is in the same word. */
static const tpi_cli_option *find_option(const tpi_cli_command *command, char *word, char **value) {
    size_t length = strcspn(word + 2, "=");
    const tpi_cli_option *by_letter = NULL;
    for (size_t i = 0; i < command->option_count; i++) {
        const tpi_cli_option *option = &command->options[i];
        if (word[1] == '-' && strlen(option->name) == length &&
            strncmp(option->name, word + 2, length) == 0) {
            *value = word[2 + length] ? word + 3 + length : NULL;
            return option;
        }
        /* "-output" is a slip for "--output", not "-o utput". */
        if (word[2] && strcmp(option->name, word + 1) == 0)
            return NULL;
        if (word[1] == option->letter && (option->value || !word[2]))
            by_letter = option;
    }
    *value = word[2] ? word + 2 + (word[2] == '=') : NULL;
    return by_letter;
}

static int store_choice(const tpi_cli_command *command, const tpi_cli_option *option,
                        const char *value) {
    char buffer[WORD_BYTES];
    tpi_text all = tpi_text_in(buffer, sizeof buffer);
    tpi_suggestion nearest = {.typed = value};
    for (int i = 0; option->choices[i]; i++) {
        if (strcmp(option->choices[i], value) == 0) {
            *option->choice = i;
            return TPI_CLI_CONTINUE;
        }
        tpi_suggest_offer(&nearest, option->choices[i]);
        tpi_printf(&all, "%s%s", i ? ", " : "", option->choices[i]);
    }
    if (nearest.best)
        tpi_printf(&all, "; did you mean '%s'?", nearest.best);
    return tpi_cli_usage_error(command, "--%s '%s' is not one of %s", option->name, value, buffer);
}

static int store_number(const tpi_cli_command *command, const tpi_cli_option *option,
                        const char *value) {
    char *end = NULL;
    double number = strtod(value, &end);
    bool per_cent = strcmp(end, "%") == 0 && strcmp(option->value, "PERCENT") == 0;
    if (end == value || (*end && !per_cent) || !isfinite(number) || number < 0)
        return tpi_cli_usage_error(command, "--%s needs a number, 0 or more, not '%s'",
                                   option->name, value);
    *option->number = number;
    return TPI_CLI_CONTINUE;
}

static int store_count(const tpi_cli_command *command, const tpi_cli_option *option,
                       const char *value) {
    errno = 0;
    unsigned long count = strtoul(value, NULL, 10);
    if (errno || !*value || value[strspn(value, "0123456789")])
        return tpi_cli_usage_error(command, "--%s needs a whole number, 0 or more, not '%s'",
                                   option->name, value);
    *option->count = count;
    return TPI_CLI_CONTINUE;
}

static int store_item(tpi_cli_list *list, char *value) {
    static tpi_pool pool;
    char **items = tpi_pool_grow(&pool, list->items, list->count, sizeof *items);
    if (!items)
        return tpi_cli_fail("out of memory");
    items[list->count++] = value;
    list->items = items;
    return TPI_CLI_CONTINUE;
}

/* Reads the option at argv[*at], and leaves *at on its last word. */
static int read_option(const tpi_cli_command *command, int argc, char **argv, int *at) {
    char *value = NULL;
    const tpi_cli_option *option = find_option(command, argv[*at], &value);
    if (!option)
        return unknown_option(command, argv[*at]);
    if (option->flag && value)
        return tpi_cli_usage_error(command, "--%s takes no value", option->name);
    if (option->flag) {
        *option->flag = true;
        return TPI_CLI_CONTINUE;
    }
    if (!value && *at + 1 == argc)
        return tpi_cli_usage_error(command, "--%s needs a value: %s", option->name, option->value);
    value = value ? value : argv[++*at];
    if (option->choice)
        return store_choice(command, option, value);
    if (option->number)
        return store_number(command, option, value);
    if (option->count)
        return store_count(command, option, value);
    if (option->list)
        return store_item(option->list, value);
    *option->text = value;
    return TPI_CLI_CONTINUE;
}

int tpi_cli_parse(const tpi_cli_command *command, int argc, char **argv, tpi_cli_words *words) {
    *words = (tpi_cli_words){.items = argv + 1};
    int status = TPI_CLI_CONTINUE;
    for (int at = 1; at < argc && status == TPI_CLI_CONTINUE; at++) {
        if (words->has_dashes || argv[at][0] != '-' || !argv[at][1]) {
            words->items[words->count++] = argv[at];
            words->before_dashes += !words->has_dashes;
        } else if (strcmp(argv[at], "--") == 0) {
            words->has_dashes = true;
        } else if (asks_for_help(argv[at])) {
            status = tpi_cli_help(command);
        } else {
            status = read_option(command, argc, argv, &at);
        }
    }
    words->items[words->count] = NULL;
    return status;
}

int tpi_cli_dispatch(const tpi_cli_command *command, int argc, char **argv) {
    static char help_flag[] = "--help";
    if (argc < 2) {
        char buffer[WORD_BYTES];
        tpi_text all = tpi_text_in(buffer, sizeof buffer);
        for (size_t i = 0; i < command->subcommand_count; i++)
            tpi_printf(&all, "%s%s", i ? ", " : "", command->subcommands[i].name);
        return tpi_cli_usage_error(command, "name a command: %s", buffer);
    }
    bool help_word = strcmp(argv[1], "help") == 0;
    if (asks_for_help(argv[1]) || (help_word && argc == 2))
        return tpi_cli_help(command);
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
    return argv[1][0] == '-' ? unknown_option(command, argv[1])
                             : tpi_cli_unknown(command, "command", argv[1], nearest.best);
}
