#include "core/settings/read.h"

#include "base/error.h"
#include "core/params/params.h"
#include "core/settings/names.h"

#include <string.h>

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
    r->report(r->user, TPI_BAD_SETTING, key, tp_last_error());
}

static tp_status add_preset(settings_reader *r, const char *key, const char *name,
                            tp_option option) {
    tpi_settings *s = r->settings;
    tpi_arena_preset preset = {.key = key, .option = option};
    const tp_definition *given = tp_params_definition(r->params, key);
    if (option == TP_OPTION_RELEASE_THRESHOLD && given && given->count == 1 &&
        strcmp(given->values[0], "none") == 0) {
        tpi_params_mark_used(r->params, key);
        return TP_OK;
    }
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

static void inspect_key(settings_reader *r, const char *key) {
    char message[TPI_MESSAGE_BYTES];
    const tpi_setting *setting = tpi_setting_of(key);
    if (setting && !setting->read)
        note(r, key, add_preset(r, key, tpi_arena_part(key), (tp_option)setting->offset));
    if (setting)
        return;
    r->settings->unknown_keys++;
    bool is_near = tpi_describe_unknown(r->params, key, message);
    r->report(r->user, is_near ? TPI_MISSPELT : TPI_UNKNOWN, key, message);
}

/* A key under a misspelt prefix is nobody's, so no other check would find it. */
static void inspect_foreign_key(settings_reader *r, const char *key) {
    char message[TPI_MESSAGE_BYTES];
    tpi_likeness likeness = tpi_describe_foreign(r->params, key, message);
    if (likeness == TPI_NOT_OURS)
        return;
    tpi_params_mark_told(r->params, key);
    r->report(r->user, likeness == TPI_PREFIX_TYPO ? TPI_MISSPELT : TPI_DOUBTFUL, key, message);
}

static void inspect_keys(settings_reader *r) {
    tpi_pool scratch = {0};
    size_t capacity = tp_params_keys(r->params, NULL, 0);
    const char **keys = TPI_NEW(&scratch, const char *, capacity);
    size_t count = keys ? tp_params_keys(r->params, keys, capacity) : 0;
    if (!keys)
        note(r, TPI_PREFIX, TPI_FAIL(TP_NO_MEMORY, "out of memory for the profiler's settings"));
    for (size_t i = 0; i < TPI_MIN(count, capacity); i++) {
        if (tpi_has_our_prefix(keys[i]))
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
    settings->unused_is_given = tp_params_definition(params, TPI_PREFIX ".unused");
    settings->sample_hz_is_given = tp_params_definition(params, TPI_PREFIX ".sample_hz");
    /* AMReX's tables have no place to mark an estimate. */
    if (settings->report & TPI_REPORT_AMREX &&
        !tp_params_definition(params, TPI_PREFIX ".max_overhead"))
        settings->max_overhead = 0;
    inspect_keys(&r);
    return r.errors;
}

size_t tpi_settings_check(tp_params *params, tpi_settings_listener report, void *user) {
    tpi_settings settings;
    size_t errors = tpi_settings_read(params, &settings, report, user);
    tpi_pool_release(&settings.pool);
    return errors;
}
