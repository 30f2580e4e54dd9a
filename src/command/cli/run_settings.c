/* The key=value words of `tinyprof run`, as inputs-file text in TINYPROF_PARAMS. */
#include "base/memory.h"
#include "command/cli/cli.h"
#include "command/params/dump.h"
#include "core/settings/read.h"

#include <stdlib.h>
#include <string.h>

#define VARIABLE "TINYPROF_PARAMS"
#define BLANKS " \t"

/* The words are loaded into the global set, to be checked. */
typedef struct wording {
    const tpi_cli_command *command;
    tpi_pool pool;
    tpi_text text;
    const char *key; /* of the definition that is being gathered */
    const char **values;
    size_t count;
} wording;

static const char *trimmed(wording *w, const char *text, size_t length) {
    for (; length && strchr(BLANKS, *text); length--)
        text++;
    while (length && strchr(BLANKS, text[length - 1]))
        length--;
    const char *copy = tpi_pool_text(&w->pool, text, length);
    return copy ? copy : "";
}

static bool is_numbers(const char *text) {
    for (char *end = NULL; *text; text = end) {
        (void)strtod(text, &end);
        if (end == text || (*end && !strchr(BLANKS, *end)))
            return false;
    }
    return true;
}

static void add_value(wording *w, const char *text, size_t length) {
    const char **values = tpi_pool_grow(&w->pool, w->values, w->count, sizeof *values);
    if (values && (values[w->count] = tpi_pool_text(&w->pool, text, length))) {
        w->values = values;
        w->count++;
    }
}

/* A word is one value whatever it holds, except that a list of numbers stays a list. */
static void add_word(wording *w, const char *word) {
    const char *text = trimmed(w, word, strlen(word));
    size_t length = strlen(text);
    if (*text == '"' && strchr(text + 1, '"') == text + length - 1)
        add_value(w, text + 1, length - 2);
    else if (!length || !is_numbers(text))
        add_value(w, text, length);
    else
        for (; (length = strcspn(text, BLANKS)); text += length + strspn(text + length, BLANKS))
            add_value(w, text, length);
}

static int put_definition(wording *w, tp_params *params, const char *key) {
    if (w->text.length)
        tpi_put(&w->text, "\n");
    if (tpi_dump_definition(&w->text, key, tp_params_definition(params, key)))
        return TPI_CLI_CONTINUE;
    return tpi_cli_fail("the value of %s cannot be written in " VARIABLE, key);
}

static int close_definition(wording *w) {
    tp_params *params = tp_params_global();
    if (!w->key)
        return TPI_CLI_CONTINUE;
    if (w->pool.failed || tp_params_set_string_array(params, w->key, w->values, w->count) != TP_OK)
        return tpi_cli_fail("out of memory");
    return put_definition(w, params, w->key);
}

static int take_word(wording *w, const char *word) {
    const char *equals = strchr(word, '=');
    if (!equals && w->key) {
        add_word(w, word);
        return TPI_CLI_CONTINUE;
    }
    int status = close_definition(w);
    if (status != TPI_CLI_CONTINUE)
        return status;
    w->key = equals ? trimmed(w, word, (size_t)(equals - word)) : "";
    if (!equals || !*w->key || strpbrk(w->key, BLANKS "\r\n#\""))
        return tpi_cli_usage_error(w->command, "'%s' is not key=value", word);
    if (strcmp(w->key, "FILE") == 0 || strcmp(w->key, "UNSET") == 0)
        return tpi_cli_usage_error(w->command, "%s belongs in an inputs file or in " VARIABLE,
                                   w->key);
    w->values = NULL;
    w->count = 0;
    add_word(w, equals + 1);
    return TPI_CLI_CONTINUE;
}

static void refuse(void *user, bool is_error, const char *key, const char *message) {
    (void)is_error;
    const char *from_key = strstr(message, key);
    *(int *)user = tpi_cli_fail("%s", from_key ? from_key : message);
}

static int put_flattened(wording *w, tp_params *params, const char *skipped) {
    const char **keys = tpi_all_keys(params);
    int status = keys ? TPI_CLI_CONTINUE : tpi_cli_fail("out of memory");
    for (size_t i = 0; keys && keys[i] && status == TPI_CLI_CONTINUE; i++)
        if (!strstr(keys[i], skipped))
            status = put_definition(w, params, keys[i]);
    free(keys);
    return status;
}

/* A [section] that is left open would capture the words, so such text is written out in full. */
static int put_earlier_text(wording *w, const char *earlier) {
    static const char probe[] = "tinyprof_run_probe";
    tp_params *params = tp_params_create();
    if (!params)
        return tpi_cli_fail("out of memory");
    tpi_params_set_quiet(params, true);
    tpi_printf(&w->text, "%s\n\n%s = 1", earlier, probe);
    tp_status loaded = tp_params_load_text(params, tpi_text_string(&w->text));
    int status = TPI_CLI_CONTINUE;
    tpi_text_cut(&w->text, strlen(earlier) + 1);
    if (loaded == TP_BAD_SYNTAX) {
        status = tpi_cli_fail(VARIABLE ": %s", tp_last_error());
    } else if (!tp_params_contains(params, probe)) {
        tpi_text_cut(&w->text, 0);
        status = put_flattened(w, params, probe);
    }
    tp_params_destroy(params);
    return status;
}

int tpi_cli_run_settings(const tpi_cli_command *command, char *const *words, size_t count) {
    if (!count)
        return TPI_CLI_CONTINUE;
    wording w = {.command = command};
    const char *earlier = getenv(VARIABLE);
    int status = earlier && *earlier ? put_earlier_text(&w, earlier) : TPI_CLI_CONTINUE;
    for (size_t i = 0; i < count && status == TPI_CLI_CONTINUE; i++)
        status = take_word(&w, words[i]);
    if (status == TPI_CLI_CONTINUE)
        status = close_definition(&w);
    if (status == TPI_CLI_CONTINUE)
        tpi_settings_check(tp_params_global(), refuse, &status);
    if (status == TPI_CLI_CONTINUE &&
        (w.text.failed || setenv(VARIABLE, tpi_text_string(&w.text), 1) != 0))
        status = tpi_cli_fail("out of memory");
    tpi_text_release(&w.text);
    tpi_pool_release(&w.pool);
    return status;
}
