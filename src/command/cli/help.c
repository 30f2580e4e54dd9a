/* --help, laid out from a command's tables. */
#include "command/cli/cli.h"

#include <string.h>

enum { WIDTH = 80, OPTION_COLUMN = 28, SUBCOMMAND_COLUMN = 12 };

static size_t column(const tpi_text *out) {
    const char *start = tpi_text_string(out), *newline = strrchr(start, '\n');
    return strlen(newline ? newline + 1 : start);
}

void tpi_cli_put_wrapped(tpi_text *out, const char *words, size_t indent) {
    if (indent && column(out) + 2 > indent)
        tpi_put(out, "\n");
    while (*words && !out->failed) {
        size_t length = strcspn(words, " \n");
        if (column(out) > indent)
            tpi_put(out, column(out) + 1 + length > WIDTH ? "\n" : " ");
        if (length && column(out) < indent)
            tpi_put_repeated(out, ' ', indent - column(out));
        tpi_put_bytes(out, words, length);
        words += length;
        if (*words && *words++ == '\n')
            tpi_put(out, "\n");
    }
    if (column(out))
        tpi_put(out, "\n");
}

static void put_heading(tpi_text *out, const char *heading) {
    tpi_printf(out, tpi_cli_colour(NULL) ? "\033[1m%s\033[0m" : "%s", heading);
}

static void put_option(tpi_text *out, const tpi_cli_option *option) {
    if (option->letter)
        tpi_printf(out, "  -%c, --%s", option->letter, option->name);
    else
        tpi_printf(out, "      --%s", option->name);
    if (option->value)
        tpi_printf(out, " %s", option->value);
    tpi_text help = {0};
    tpi_put(&help, option->help);
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        tpi_printf(&help, "%s%s", i ? ", " : "\nOne of: ", option->choices[i]);
    tpi_cli_put_wrapped(out, tpi_text_string(&help), OPTION_COLUMN);
    tpi_text_release(&help);
}

static void put_examples(tpi_text *out, const char *lines) {
    put_heading(out, "\nExamples:");
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        tpi_printf(out, "\n%s%.*s", length ? "  " : "", (int)length, lines);
        lines += length + (lines[length] == '\n');
    }
    tpi_put(out, "\n");
}

const tpi_cli_option *tpi_cli_option_at(const tpi_cli_command *command, size_t index) {
    static const tpi_cli_option help = {.name = "help", .letter = 'h', .help = "show this help"};
    return index < command->option_count ? &command->options[index] : &help;
}

void tpi_cli_help(const tpi_cli_command *command) {
    tpi_text out = {0};
    put_heading(&out, "Usage:");
    tpi_printf(&out, " tinyprof%s%s %s\n\n", *command->name ? " " : "", command->name,
               command->usage);
    tpi_cli_put_wrapped(&out, command->about, 0);
    if (command->subcommand_count) {
        put_heading(&out, "\nCommands:");
        tpi_put(&out, "\n");
    }
    for (size_t i = 0; i < command->subcommand_count; i++) {
        tpi_printf(&out, "  %s", command->subcommands[i].name);
        tpi_cli_put_wrapped(&out, command->subcommands[i].summary, SUBCOMMAND_COLUMN);
    }
    put_heading(&out, "\nOptions:");
    tpi_put(&out, "\n");
    for (size_t i = 0; i <= command->option_count; i++)
        put_option(&out, tpi_cli_option_at(command, i));
    if (command->examples)
        put_examples(&out, command->examples);
    exit(tpi_cli_write(NULL, &out));
}
