/* tinyprof params check: every error in an inputs file, with its line and a caret. */
#include "base/error.h"
#include "base/escape.h"
#include "command/cli/params.h"
#include "command/params/dump.h"
#include "core/params/characters.h"
#include "core/settings/settings.h"

#include <stdlib.h>
#include <string.h>

enum { SHOWN_BEFORE = 60, SHOWN_BYTES = 96 };
/* Each cycle costs a pass over the file. */
enum { MOST_TROUBLES = 1000 };

typedef struct findings {
    tpi_text out;
    size_t errors, warnings;
} findings;

static bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

/* A tab becomes one blank, so that the caret can be placed by counting characters. */
static void put_excerpt(tpi_text *out, const char *at, size_t bytes) {
    char excerpt[SHOWN_BYTES + 1];
    for (size_t i = 0; i < bytes; i++)
        excerpt[i] = (char)(at[i] == '\t' ? ' ' : at[i]);
    excerpt[bytes] = '\0';
    tpi_put_printable(out, excerpt);
}

static void put_caret(tpi_text *out, const tpi_params_finding *finding) {
    size_t start = finding->column > SHOWN_BEFORE ? finding->column - SHOWN_BEFORE : 0;
    size_t end = TPI_MIN(finding->line_bytes, start + SHOWN_BYTES), left = out->length, width = 0;
    while (start < finding->column && continues_character(finding->line[start]))
        start++;
    while (end > finding->column && end < finding->line_bytes &&
           continues_character(finding->line[end]))
        end--;
    tpi_put(out, start ? "    ..." : "    ");
    put_excerpt(out, finding->line + start, finding->column - start);
    for (size_t i = left; i < out->length; i++)
        width += !continues_character(out->data[i]);
    put_excerpt(out, finding->line + finding->column, end - finding->column);
    tpi_put(out, end < finding->line_bytes ? "...\n" : "\n");
    tpi_put_repeated(out, ' ', width);
    tpi_put(out, "^\n");
}

static void note(void *user, const tpi_params_finding *finding) {
    findings *found = user;
    ++*(finding->is_error ? &found->errors : &found->warnings);
    tpi_put(&found->out, finding->is_error ? "error: " : "warning: ");
    tpi_put_printable(&found->out, finding->message);
    tpi_put(&found->out, "\n");
    if (finding->line)
        put_caret(&found->out, finding);
}

static void note_setting(void *user, bool is_error, const char *key, const char *message) {
    tpi_params_point_at(user, key, is_error, message);
}

/* WarpX's `max_step = max_step` is no cycle, because it reads names under my_constants. */
static bool prefix_could_break(const char *cycle, const char *const *keys) {
    size_t length = strcspn(cycle, " ");
    for (; *keys; keys++) {
        size_t bytes = strlen(*keys);
        if (bytes > length && (*keys)[bytes - length - 1] == '.' &&
            strncmp(*keys + bytes - length, cycle, length) == 0)
            return true;
    }
    return false;
}

/* Only the program knows which keys are numbers, so most failures to read one are no error, and a
 * cycle of bare words may be harmless strings. Gives whether it met a cycle or a limit. */
static bool check_expression(const char *key, const char *const *keys, bool prefix_is_known) {
    tp_params *params = tp_params_global();
    const tp_definition *definition = tp_params_definition(params, key);
    for (size_t i = 0; i < definition->count; i++) {
        const char *text = definition->values[i];
        double value = 0;
        bool split = i == 0 && tpi_definition_is_split(definition);
        tp_status status = split ? tp_params_double(params, key, &value)
                                 : tp_params_double_at(params, key, i, &value);
        const char *cycle =
            status == TP_BAD_VALUE ? strstr(tp_last_error(), TPI_CYCLE_WORDS) : NULL;
        if (status == TP_OK || (status == TP_BAD_VALUE && !cycle))
            continue;
        if (!cycle || prefix_is_known || !prefix_could_break(cycle + strlen(TPI_CYCLE_WORDS), keys))
            tpi_params_point_at(params, key, !cycle || text[tpi_name_length(text)],
                                tp_last_error());
        return true;
    }
    return false;
}

static int check(const tpi_cli_inputs *inputs, bool strict) {
    findings found = {0};
    tpi_params_set_listener(tp_params_global(), note, &found);
    bool unreported = tpi_cli_params_load(inputs, 0) != TP_OK && !found.errors;
    tpi_settings_check(tp_params_global(), note_setting, tp_params_global());
    const char **keys = tpi_cli_params_keys();
    size_t count = 0, troubles = 0;
    for (; keys && keys[count]; count++)
        if (strncmp(keys[count], TPI_PREFIX ".", sizeof TPI_PREFIX) != 0 &&
            troubles < MOST_TROUBLES)
            troubles += check_expression(keys[count], keys, inputs->parser_prefix);
    tpi_params_set_listener(tp_params_global(), NULL, NULL);
    tpi_printf(&found.out, "%zu key%s, %zu error%s, %zu warning%s\n", count, count == 1 ? "" : "s",
               found.errors, found.errors == 1 ? "" : "s", found.warnings,
               found.warnings == 1 ? "" : "s");
    int status =
        keys && !unreported ? tpi_cli_write(NULL, &found.out) : tpi_cli_fail("out of memory");
    free(keys);
    tpi_text_release(&found.out);
    return found.errors || (strict && found.warnings) ? TPI_EXIT_FAILURE : status;
}

int tpi_cli_params_check(int argc, char **argv) {
    tpi_cli_inputs inputs = {0};
    bool strict = false;
    const tpi_cli_option options[] = {
        {.name = "strict", .help = "fail on warnings too", .flag = &strict},
        TPI_CLI_INPUTS_OPTIONS(inputs),
    };
    const tpi_cli_command command = {
        .name = "params check",
        .usage = "[OPTIONS] FILE [key=value ...]",
        .about =
            "Reports every error in FILE and the files that it includes: bad syntax, cycles, and "
            "tiny_profiler keys that are unknown or have bad values. It warns where AMReX would "
            "read something that the author did not mean. The exit status is 1 after an error.",
        .examples = "tinyprof params check inputs\n"
                    "tinyprof params check inputs --define AMREX_SPACEDIM=2 --strict\n",
        .options = options,
        .option_count = TPI_COUNT(options),
    };
    int status = tpi_cli_params_parse(&command, argc, argv, &inputs);
    if (status == TPI_CLI_CONTINUE && !inputs.count)
        return tpi_cli_usage_error(&command, "name the inputs file to check");

    return status == TPI_CLI_CONTINUE ? check(&inputs, strict) : status;
}
