/* tinyprof params list: the library's own parameters, from the table that it reads them by. */
#include "command/cli/cli.h"
#include "command/export/json.h"
#include "core/settings/settings.h"

enum { INDENT = 4 };

static void put_plain(tpi_text *out, const tpi_setting *setting) {
    tpi_printf(out, "%s (%s; default: %s)\n", setting->key, setting->type,
               setting->default_text[0] ? setting->default_text : "none");
    tpi_cli_put_wrapped(out, setting->help, INDENT);
}

static void put_cell(tpi_text *out, const char *text, const char *mark) {
    tpi_printf(out, " %s", text[0] ? mark : "");
    for (const char *at = text; *at; at++)
        tpi_printf(out, "%s%c", *at == '|' ? "\\" : "", *at);
    tpi_printf(out, "%s |", text[0] ? mark : "");
}

static void put_row(tpi_text *out, const tpi_setting *setting) {
    tpi_put(out, "|");
    put_cell(out, setting->key, "`");
    put_cell(out, setting->type, "");
    put_cell(out, setting->default_text, "");
    put_cell(out, setting->help, "");
    tpi_put(out, "\n");
}

static void put_object(tpi_text *out, const tpi_setting *setting) {
    json_t *object = json_pack("{ss ss ss ss}", "key", setting->key, "type", setting->type,
                               "default", setting->default_text, "help", setting->help);
    tpi_put(out, setting == tpi_setting_table ? "\n  " : ",\n  ");
    tpi_json_put(out, object, 0);
}

static const char *const format_names[] = {"text", "markdown", "json", NULL};
static const struct {
    const char *before, *after;
    void (*put)(tpi_text *out, const tpi_setting *setting);
} formats[] = {
    {"", "", put_plain},
    {"| key | type | default | meaning |\n|---|---|---|---|\n", "", put_row},
    {"[", "\n]\n", put_object},
};

int tpi_cli_params_list(int argc, char **argv) {
    int format = 0;
    const tpi_cli_option options[] = {
        {"format", 'f', "FORMAT", "how to print the list", .choice = &format,
         .choices = format_names},
    };
    const tpi_cli_command command = {
        .name = "params list",
        .usage = "[OPTIONS]",
        .about = "Describes each tiny_profiler key that the library reads: its type, default and "
                 "meaning.",
        .examples = "tinyprof params list\n",
        .options = options,
        .option_count = TPI_COUNT(options),
    };
    if (tpi_cli_parse(&command, argc, argv).count)
        TPI_CLI_USAGE_ERROR(&command,
                            "list takes no file; `tinyprof params dump` prints a file's keys");
    tpi_text out = {0};
    tpi_put(&out, formats[format].before);
    for (size_t i = 0; i < tpi_setting_count; i++)
        formats[format].put(&out, &tpi_setting_table[i]);
    tpi_put(&out, formats[format].after);
    return tpi_cli_write(NULL, &out);
}
