/* tinyprof params check: every error in an inputs file, with its line and a caret. */
#include "base/escape.h"
#include "command/params/dump.h"
#include "command/params/subcommands.h"
#include "core/params/characters.h"
#include "core/settings/read.h"

#include <stdlib.h>

enum { SHOWN_BEFORE = 60, SHOWN_BYTES = 96 };
/* Each cycle costs a pass over the file. */
enum { MOST_TROUBLES = 1000 };

typedef struct verdict {
    tpi_text *out;
    size_t errors, warnings;
} verdict;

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

static void put_caret(tpi_text *out, const char *line, size_t column) {
    size_t bytes = strcspn(line, "\r\n"), start = column > SHOWN_BEFORE ? column - SHOWN_BEFORE : 0;
    size_t end = TPI_MIN(bytes, start + SHOWN_BYTES), left = out->length, width = 0;
    while (start < column && continues_character(line[start]))
        start++;
    while (end > column && end < bytes && continues_character(line[end]))
        end--;
    tpi_put(out, start ? "    ..." : "    ");
    put_excerpt(out, line + start, column - start);
    for (size_t i = left; i < out->length; i++)
        width += !continues_character(out->data[i]);
    put_excerpt(out, line + column, end - column);
    tpi_put(out, end < bytes ? "...\n" : "\n");
    tpi_put_repeated(out, ' ', width);
    tpi_put(out, "^\n");
}

static void note(void *user, bool is_error, const char *message, const char *line, size_t column) {
    verdict *found = user;
    ++*(is_error ? &found->errors : &found->warnings);
    tpi_put(found->out, is_error ? "error: " : "warning: ");
    tpi_put_printable(found->out, message);
    tpi_put(found->out, "\n");
    if (line)
        put_caret(found->out, line, column);
}

static void note_setting(void *user, tpi_trouble trouble, const char *key, const char *message) {
    tpi_params_point_at(user, key, trouble == TPI_BAD_SETTING, message);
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

bool tpi_params_check(int argc, char **argv, bool has_parser_prefix, bool strict, tpi_text *out) {
    verdict found = {.out = out};
    tpi_params_set_listener(tp_params_global(), note, &found);
    tp_params_load_args(tp_params_global(), argc, argv);
    tpi_settings_check(tp_params_global(), note_setting, tp_params_global());
    const char **keys = tpi_all_keys(tp_params_global());
    size_t count = 0, troubles = 0;
    for (; keys && keys[count]; count++)
        if (strncmp(keys[count], TPI_PREFIX ".", sizeof TPI_PREFIX) != 0 &&
            troubles < MOST_TROUBLES)
            troubles += check_expression(keys[count], keys, has_parser_prefix);
    tpi_params_set_listener(tp_params_global(), NULL, NULL);
    tpi_printf(out, "%zu key%s, %zu error%s, %zu warning%s\n", count, count == 1 ? "" : "s",
               found.errors, found.errors == 1 ? "" : "s", found.warnings,
               found.warnings == 1 ? "" : "s");
    out->failed |= !keys;
    free(keys);
    return !found.errors && !(strict && found.warnings);
}
