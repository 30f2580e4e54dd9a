#include "core/settings/read.h"

#include "base/error.h"
#include "base/suggest.h"
#include "core/params/params.h"

#include <string.h>

#define ARENA_PREFIX TPI_PREFIX ".arena."

typedef struct settings_reader {
    tp_params *params;
    tpi_settings *settings;
    tpi_settings_listener report;
    void *user;
    size_t errors;
} settings_reader;

static void note(settings_reader *r, const char *key, tp_status status) {
    if (status == TP_OK || status == TP_NOT_FOUND)
        return;
    r->errors++;
    r->report(r->user, true, key, tp_last_error());
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static tp_status add_preset(settings_reader *r, const char *key, const char *name,
                            tp_option option) {
    tpi_settings *s = r->settings;
    tpi_arena_preset preset = {.key = key, .option = option};
    tp_status status = tpi_params_bytes(r->params, key, &preset.bytes);
    if (status != TP_OK)
        return status;
    preset.arena = tpi_pool_text(&s->pool, name, (size_t)(strrchr(name, '.') - name));
    tpi_arena_preset *presets = tpi_pool_grow(&s->pool, s->presets, s->preset_count, sizeof preset);
    if (!preset.arena || !presets)
        return TPI_FAIL(TP_NO_MEMORY, "out of memory for %s", key);
    presets[s->preset_count++] = preset;
    s->presets = presets;
    return TP_OK;
}

/* The arena's name in a key such as tiny_profiler.arena.NAME.limit, up to the end; else NULL. */
static const char *arena_part(const char *key) {
    if (!starts_with(key, ARENA_PREFIX))
        return NULL;
    const char *name = key + strlen(ARENA_PREFIX);
    return strrchr(name, '.') > name ? name : NULL;
}

/* Only the parts that differ between keys are compared, so that the prefix makes none look near. */
static const char *distinct_part(const char *key) {
    return arena_part(key) ? strrchr(key, '.') + 1 : key + strlen(TPI_PREFIX ".");
}

static void report_unknown(settings_reader *r, const char *key) {
    tpi_suggestion suggestion = {.typed = distinct_part(key)};
    for (size_t i = 0; i < tpi_setting_count; i++)
        if (!arena_part(key) == !arena_part(tpi_setting_table[i].key))
            tpi_suggest_offer(&suggestion, distinct_part(tpi_setting_table[i].key));
    char origin[512], message[TPI_MESSAGE_BYTES];
    tpi_text text = tpi_text_in(message, sizeof message);
    tpi_printf(&text, "%s: %s is not a parameter of the profiler",
               tpi_params_origin(r->params, key, origin, sizeof origin), key);
    if (suggestion.best)
        tpi_printf(&text, "; did you mean %.*s%s?", (int)(suggestion.typed - key), key,
                   suggestion.best);
    else
        tpi_put(&text, " (`tinyprof params list` shows them)");
    r->settings->unknown_keys++;
    r->report(r->user, false, key, message);
}

static void inspect_key(settings_reader *r, const char *key) {
    const char *arena = arena_part(key);
    for (const tpi_setting *s = tpi_setting_table; s < tpi_setting_table + tpi_setting_count; s++) {
        if (s->read && strcmp(s->key, key) == 0)
            return;
        if (!s->read && arena && strcmp(distinct_part(s->key), distinct_part(key)) == 0) {
            note(r, key, add_preset(r, key, arena, (tp_option)s->offset));
            return;
        }
    }
    report_unknown(r, key);
}

/* A key under a misspelt prefix is nobody's, so no other check would find it. */
static void inspect_foreign_key(settings_reader *r, const char *key) {
    char prefix[32], origin[512], message[TPI_MESSAGE_BYTES];
    size_t length = strcspn(key, ".");
    if (!key[length] || length + 2 < strlen(TPI_PREFIX) || length > strlen(TPI_PREFIX) + 2)
        return;
    tpi_suggestion suggestion = {.typed =
                                     tpi_format(prefix, sizeof prefix, "%.*s", (int)length, key)};
    tpi_suggest_offer(&suggestion, TPI_PREFIX);
    if (suggestion.best)
        r->report(r->user, false, key,
                  tpi_format(message, sizeof message, "%s: %s has no effect; did you mean %s%s?",
                             tpi_params_origin(r->params, key, origin, sizeof origin), key,
                             TPI_PREFIX, key + length));
}

static void inspect_keys(settings_reader *r) {
    tpi_pool scratch = {0};
    size_t capacity = tp_params_keys(r->params, NULL, 0);
    const char **keys = TPI_NEW(&scratch, const char *, capacity);
    size_t count = keys ? tp_params_keys(r->params, keys, capacity) : 0;
    if (!keys)
        note(r, TPI_PREFIX, TPI_FAIL(TP_NO_MEMORY, "out of memory for the profiler's settings"));
    for (size_t i = 0; i < TPI_MIN(count, capacity); i++) {
        if (starts_with(keys[i], TPI_PREFIX "."))
            inspect_key(r, keys[i]);
        else
            inspect_foreign_key(r, keys[i]);
    }
    tpi_pool_release(&scratch);
}

size_t tpi_settings_read(tp_params *params, tpi_settings *settings, tpi_settings_listener report,
                         void *user) {
    settings_reader r = {params, settings, report, user, 0};
    *settings = tpi_default_settings;
    tp_params_excuse(params, TPI_PREFIX);
    for (const tpi_setting *s = tpi_setting_table; s < tpi_setting_table + tpi_setting_count; s++)
        if (s->read && tp_params_contains(params, s->key))
            note(&r, s->key, s->read(params, s, (char *)settings + s->offset));
    inspect_keys(&r);
    return r.errors;
}

size_t tpi_settings_check(tp_params *params, tpi_settings_listener report, void *user) {
    tpi_settings settings;
    size_t errors = tpi_settings_read(params, &settings, report, user);
    tpi_pool_release(&settings.pool);
    return errors;
}
