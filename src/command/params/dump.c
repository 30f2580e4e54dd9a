#include "command/params/dump.h"

#include "base/error.h"
#include "base/memory.h"
#include "core/params/characters.h"
#include "core/params/remarks.h"

static const struct {
    const char *before, *after;
} quotings[] = {{"", ""}, {"\"", "\""}, {"\"\"\"\n", "\"\"\""}, {"", ""}};

/* Whether it can be written as it is, but for any blanks. */
static bool is_plain(const char *text) {
    for (const char *at = text; *at; at++)
        if (!tpi_is_letter(*at) && !tpi_is_digit(*at) && !strchr(" _.+-*/^,:", *at))
            return false;
    return text[0] && !tpi_remark_mark(text);
}

static tp_status refuse_file(void *user, const char *path, tpi_text *contents) {
    (void)user, (void)path, (void)contents;
    return TPI_FAIL(TP_IO_ERROR, "this is only a trial");
}

/* The grammar has no escapes and many corners, so the reader itself judges each spelling. */
static bool reads_back(const char *spelling, const char *text, bool is_key) {
    const char *key = is_key ? text : "key";
    tp_params *trial = tp_params_create();
    if (!trial)
        return false;
    tpi_params_set_quiet(trial, true);
    tpi_params_set_reader(trial, refuse_file, NULL);
    tpi_text line = {0};
    tpi_printf(&line, "\n%s = %s end\n", is_key ? spelling : key, is_key ? "value" : spelling);
    bool loads = !line.failed && tp_params_load_text(trial, line.data) == TP_OK;
    tpi_text_release(&line);
    const tp_definition *read = loads ? tp_params_definition(trial, key) : NULL;
    bool same = read && read->count == 2 && strcmp(read->values[1], "end") == 0 &&
                strcmp(read->values[0], is_key ? "value" : text) == 0;
    tp_params_destroy(trial);
    return same;
}

static bool put_token(tpi_text *out, const char *text, bool is_key) {
    if (is_plain(text)) {
        tpi_printf(out, strchr(text, ' ') ? "\"%s\"" : "%s", text);
        return true;
    }
    size_t start = out->length;
    bool bare_is_best = is_key ? tpi_is_letter(text[0]) : text[0] == '(' || text[0] == '{';
    for (size_t i = !bare_is_best; i < TPI_COUNT(quotings); i++) {
        tpi_printf(out, "%s%s%s", quotings[i].before, text, quotings[i].after);
        if (out->failed || reads_back(tpi_text_string(out) + start, text, is_key))
            return true;
        tpi_text_cut(out, start);
    }
    return false;
}

bool tpi_dump_key(tpi_text *out, const char *key) {
    if (strcmp(key, "FILE") == 0 || strcmp(key, "UNSET") == 0 || !put_token(out, key, true))
        return false;
    tpi_put(out, " =");
    return true;
}

bool tpi_dump_definition(tpi_text *out, const char *key, const tp_definition *definition) {
    const char *array = tpi_definition_array(definition);
    if (!tpi_dump_key(out, key))
        return false;
    if (array || !definition->count) {
        tpi_printf(out, " %s", array ? array : "[]");
        return true;
    }
    size_t next = 0;
    if (tpi_definition_is_split(definition)) {
        tpi_printf(out, " %s%s", definition->values[0], definition->values[1]);
        next = 2;
    }
    for (; next < definition->count; next++) {
        tpi_put(out, " ");
        if (!put_token(out, definition->values[next], false))
            return false;
    }
    return true;
}

const char **tpi_all_keys(tp_params *params) {
    size_t count = tp_params_keys(params, NULL, 0);
    const char **keys = tpi_calloc(count + 1, sizeof *keys);
    if (keys)
        tp_params_keys(params, keys, count);
    return keys;
}
