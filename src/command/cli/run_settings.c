/* The key=value words of `tinyprof run`, as inputs-file text in TINYPROF_PARAMS. */
#include "base/memory.h"
#include "command/cli/cli.h"
#include "command/params/dump.h"
#include "core/params/params.h"
#include "core/settings/read.h"

#include <string.h>

#define VARIABLE "TINYPROF_PARAMS"
#define BLANKS " \t"

static bool is_numbers(const char *text) {
    for (char *end = NULL; *text; text = end) {
        (void)strtod(text, &end);
        if (end == text || (*end && !strchr(BLANKS, *end)))
            return false;
    }
    return true;
}

static char *trimmed(char *text) {
    size_t length = strlen(text);
    while (length && strchr(BLANKS, text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, BLANKS);
}

/* A word is one value whatever it holds, except that a list of numbers stays a list. */
static void add_values(tpi_pool *pool, tpi_cli_list *values, char *word) {
    char *text = trimmed(word), *rest = NULL;
    bool quoted = *text == '"' && strchr(text + 1, '"') == text + strlen(text) - 1;
    if (quoted)
        text[strlen(text) - 1] = '\0';
    if (!*text || !is_numbers(text))
        TPI_APPEND(pool, values->items, values->count, text + quoted);
    else
        for (char *at = strtok_r(text, BLANKS, &rest); at; at = strtok_r(NULL, BLANKS, &rest))
            TPI_APPEND(pool, values->items, values->count, at);
}

static void put_definition(tpi_text *out, tp_params *params, const char *key) {
    tpi_put(out, out->length ? "\n" : "");
    if (!tpi_dump_definition(out, key, tp_params_definition(params, key)))
        TPI_CLI_FAIL("the value of %s cannot be written in " VARIABLE, key);
}

/* Takes the key=value at words[*at], and the further values after it, and cuts them up. The
 * definition also goes into the global set, to be checked. */
static void put_words(const tpi_cli_command *command, char *const *words, size_t count, size_t *at,
                      tpi_text *out) {
    static tpi_pool pool;
    char *word = words[*at], *equals = strchr(word, '=');
    char *key = tpi_pool_text(&pool, word, equals ? (size_t)(equals - word) : 0);
    TPI_CLI_CHECK_MEMORY(key);
    key = trimmed(key);
    if (!equals || !*key || strpbrk(key, BLANKS "\r\n#\""))
        TPI_CLI_USAGE_ERROR(command, "'%s' is not key=value", word);
    if (strcmp(key, "FILE") == 0 || strcmp(key, "UNSET") == 0)
        TPI_CLI_USAGE_ERROR(command, "%s belongs in an inputs file or in " VARIABLE, key);
    tpi_cli_list values = {0};
    add_values(&pool, &values, equals + 1);
    while (++*at < count && !strchr(words[*at], '='))
        add_values(&pool, &values, words[*at]);
    TPI_CLI_CHECK_MEMORY(!pool.failed);
    TPI_CLI_CHECK(tp_params_set_string_array(tp_params_global(), key,
                                             (const char *const *)values.items, values.count));
    put_definition(out, tp_params_global(), key);
}

static void refuse(void *refused, tpi_trouble trouble, const char *key, const char *message) {
    if (trouble == TPI_DOUBTFUL)
        return;
    const char *from_key = strstr(message, key);
    tpi_warn("%s", from_key ? from_key : message);
    *(bool *)refused = true;
}

static void put_flattened(tpi_text *out, tp_params *params, const char *skipped) {
    const char **keys = tpi_all_keys(params);
    TPI_CLI_CHECK_MEMORY(keys);
    for (size_t i = 0; keys[i]; i++)
        if (!strstr(keys[i], skipped))
            put_definition(out, params, keys[i]);
    free(keys);
}

/* A [section] that is left open would capture the words, so such text is written out in full. */
static void put_earlier_text(tpi_text *out, const char *earlier) {
    static const char probe[] = "tinyprof_run_probe";
    tp_params *params = tp_params_create();
    TPI_CLI_CHECK_MEMORY(params);
    tpi_params_set_quiet(params, true);
    tpi_printf(out, "%s\n\n%s = 1", earlier, probe);
    if (tp_params_load_text(params, tpi_text_string(out)) == TP_BAD_SYNTAX)
        TPI_CLI_FAIL(VARIABLE ": %s", tp_last_error());
    bool captured = !tp_params_contains(params, probe);
    tpi_text_cut(out, captured ? 0 : strlen(earlier) + 1);
    if (captured)
        put_flattened(out, params, probe);
    tp_params_destroy(params);
}

void tpi_cli_run_settings(const tpi_cli_command *command, char *const *words, size_t count) {
    if (!count)
        return;
    tpi_text text = {0};
    const char *earlier = getenv(VARIABLE);
    if (earlier && *earlier)
        put_earlier_text(&text, earlier);
    for (size_t at = 0; at < count;)
        put_words(command, words, count, &at, &text);
    bool refused = false;
    tpi_params_set_quiet(tp_params_global(), true); /* the program gives the warnings */
    tpi_settings_check(tp_params_global(), refuse, &refused);
    if (refused)
        exit(TPI_EXIT_FAILURE);
    TPI_CLI_CHECK_MEMORY(!text.failed && setenv(VARIABLE, tpi_text_string(&text), 1) == 0);
}
