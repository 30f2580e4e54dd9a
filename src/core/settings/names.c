#include "core/settings/names.h"

#include "base/suggest.h"
#include "core/params/params.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#define OUR_PREFIX TPI_PREFIX "."
#define ARENA_PREFIX OUR_PREFIX "arena."

enum { KEY_BYTES = 400 };

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool tpi_has_our_prefix(const char *key) {
    return starts_with(key, OUR_PREFIX);
}

const char *tpi_arena_part(const char *key) {
    if (!starts_with(key, ARENA_PREFIX))
        return NULL;
    const char *name = key + strlen(ARENA_PREFIX);
    return strrchr(name, '.') > name ? name : NULL;
}

static const char *last_part(const char *key) {
    return strrchr(key, '.') ? strrchr(key, '.') + 1 : key;
}

const tpi_setting *tpi_setting_of(const char *key) {
    for (const tpi_setting *s = tpi_setting_table; s < tpi_setting_table + tpi_setting_count; s++)
        if (s->read ? strcmp(s->key, key) == 0
                    : tpi_arena_part(key) && strcmp(last_part(s->key), last_part(key)) == 0)
            return s;
    return NULL;
}

/* The key that `name`, which follows the prefix, was meant to make; NULL if none is near. Only the
 * parts that differ between keys are compared, so that the prefix makes none look near. */
static const char *nearest_key(const char *name, char key[KEY_BYTES]) {
    tpi_suggestion plain = {.typed = name}, option = {.typed = last_part(name)};
    for (const tpi_setting *s = tpi_setting_table; s < tpi_setting_table + tpi_setting_count; s++) {
        if (s->read)
            tpi_suggest_offer(&plain, s->key + strlen(OUR_PREFIX));
        else
            tpi_suggest_offer(&option, last_part(s->key));
    }
    if (plain.best)
        return tpi_format(key, KEY_BYTES, OUR_PREFIX "%s", plain.best);
    if (!option.best)
        return NULL;
    /* Of arenas.a.limit, a.limit and arena.limit, the last has no arena's name. */
    const char *arena =
        strchr(name, '.') && strncasecmp(name, "arena", 4) == 0 ? strchr(name, '.') + 1 : name;
    if (arena < option.typed && arena == name && strchr(name, '.') + 1 < option.typed)
        arena = strchr(name, '.') + 1;
    bool named = arena < option.typed;
    return tpi_format(key, KEY_BYTES, ARENA_PREFIX "%.*s%s",
                      named ? (int)(option.typed - arena) : 5, named ? arena : "NAME.",
                      option.best);
}

/* What follows tiny_profiler, tinyprof, TINY-PROFILER or the like, and its separator, at `at`. */
static const char *after_our_name(const char *at) {
    if ((*at | 0x20) != 't' || strncasecmp(at, "tiny", 4) != 0)
        return NULL;
    at += 4 + (at[4] == '_' || at[4] == '-' || at[4] == '.');
    if (strncasecmp(at, "prof", 4) != 0)
        return NULL;
    at += 4 + (strncasecmp(at + 4, "iler", 4) == 0  ? 4
               : strncasecmp(at + 4, "ile", 3) == 0 ? 3
                                                    : 0);
    return !*at || strchr("._-:/", *at) ? at + strspn(at, "._-:/") : NULL;
}

/* The same for the last such name in a key; NULL if it has none. */
static const char *after_last_name(const char *key) {
    const char *found = NULL;
    for (const char *at = key; (at = strpbrk(at, "tT")); at++)
        if ((at == key || at[-1] == '.' || at[-1] == '-') && after_our_name(at))
            found = after_our_name(at);
    return found;
}

static tpi_text start_message(tp_params *params, const char *key, char message[TPI_MESSAGE_BYTES]) {
    char origin[512];
    tpi_text text = tpi_text_in(message, TPI_MESSAGE_BYTES);
    tpi_printf(&text, "%s: %s ", tpi_params_origin(params, key, origin, sizeof origin), key);
    return text;
}

bool tpi_describe_unknown(tp_params *params, const char *key, char message[TPI_MESSAGE_BYTES]) {
    char buffer[KEY_BYTES];
    const char *meant = nearest_key(after_last_name(key), buffer);
    tpi_text text = start_message(params, key, message);
    tpi_put(&text, "is not a parameter of the profiler");
    if (meant)
        tpi_printf(&text, "; did you mean %s?", meant);
    else
        tpi_put(&text, " (`tinyprof params list` shows them)");
    return meant;
}

static bool has_typo_in_prefix(const char *key) {
    char prefix[32];
    size_t length = strcspn(key, ".");
    if (!key[length] || length + 2 < strlen(TPI_PREFIX) || length > strlen(TPI_PREFIX) + 2)
        return false;
    tpi_suggestion suggestion = {.typed =
                                     tpi_format(prefix, sizeof prefix, "%.*s", (int)length, key)};
    tpi_suggest_offer(&suggestion, TPI_PREFIX);
    return suggestion.best;
}

tpi_likeness tpi_describe_foreign(tp_params *params, const char *key,
                                  char message[TPI_MESSAGE_BYTES]) {
    char buffer[KEY_BYTES];
    bool has_typo = has_typo_in_prefix(key);
    const char *name = has_typo ? strchr(key, '.') + 1 : after_last_name(key);
    /* As in tiny_profiler = 0. With a prefix of its own it may be the program's switch. */
    if (name && !*name && !strchr(key, '.'))
        name = "enabled";
    const char *meant = name ? nearest_key(name, buffer) : NULL;
    if (!meant && !has_typo)
        return TPI_NOT_OURS;
    tpi_text text = start_message(params, key, message);
    tpi_printf(&text, "has no effect; did you mean %s%s?", meant ? "" : OUR_PREFIX,
               meant ? meant : name);
    if (strstr(key, "." OUR_PREFIX))
        tpi_put(&text, " A [section] lasts to the end of its file.");
    return has_typo ? TPI_PREFIX_TYPO : TPI_PREFIX_ASTRAY;
}

/* Other names, such as TINYPROF_ROOT, are the site's own. */
static void warn_of_variable(tp_params *params, const char *variable) {
    static const char *const known[] = {"PARAMS", "TOOLS", "CLOCK", "AUTOSTART"};
    char buffer[KEY_BYTES], message[TPI_MESSAGE_BYTES];
    const char *name = after_our_name(variable);
    if (!name)
        return;
    tpi_suggestion near = {.typed = name};
    for (size_t i = 0; i < TPI_COUNT(known); i++)
        tpi_suggest_offer(&near, known[i]);
    if (strcasecmp(name, "PARAMETERS") == 0)
        near.best = "PARAMS";
    const char *key = near.best ? NULL : nearest_key(name, buffer);
    if (key && strlen(key) <= strlen(OUR_PREFIX) + strlen(name) + 1)
        tpi_format(message, sizeof message,
                   "the variable %s has no effect; write " TPI_PARAMS_VARIABLE "=\"%s=...\"",
                   variable, key);
    else if (near.best &&
             strcmp(variable, tpi_format(buffer, sizeof buffer, "TINYPROF_%s", near.best)) != 0)
        tpi_format(message, sizeof message, "the variable %s has no effect; did you mean %s?",
                   variable, buffer);
    else
        return;
    tpi_params_warn(params, message);
}

void tpi_warn_of_variables(tp_params *params) {
    for (char **entry = environ; entry && *entry; entry++) {
        char variable[100];
        if ((**entry | 0x20) == 't')
            warn_of_variable(params, tpi_format(variable, sizeof variable, "%.*s",
                                                (int)strcspn(*entry, "="), *entry));
    }
}
