#include "core/settings/changes.h"

#include "core/params/params.h"
#include "core/settings/names.h"

#include <string.h>

#define FIELD(name) offsetof(tpi_settings, name)

static tpi_settings started;
static tpi_settings wished; /* any thread writes it, a field at a time */
static bool is_watched, is_late, has_ended;
static const char *owed[16]; /* keys whose warnings wait */
static size_t owed_count;

void tpi_changes_apply(tpi_settings *settings) {
    if (!TPI_ACQUIRE(is_watched))
        return;
    settings->output_file = TPI_ACQUIRE(wished.output_file);
    settings->profile_file = TPI_ACQUIRE(wished.profile_file);
    if (*settings->trace_file)
        settings->trace_file = TPI_ACQUIRE(wished.trace_file);
    settings->report = TPI_LOAD(wished.report);
    settings->unused = TPI_LOAD(wished.unused);
    settings->unused_is_given = TPI_LOAD(wished.unused_is_given);
    __atomic_load(&wished.print_threshold, &settings->print_threshold, __ATOMIC_RELAXED);
}

/* False if that field cannot change. A timeline that is being recorded can go to another file. */
static bool wish(size_t field, tpi_settings *from) {
    if (field == FIELD(output_file)) {
        TPI_PUBLISH(wished.output_file, from->output_file);
    } else if (field == FIELD(profile_file)) {
        TPI_PUBLISH(wished.profile_file, from->profile_file);
    } else if (field == FIELD(trace_file) && *started.trace_file && *from->trace_file) {
        TPI_PUBLISH(wished.trace_file, from->trace_file);
    } else if (field == FIELD(report)) {
        TPI_STORE(wished.report, from->report);
    } else if (field == FIELD(print_threshold)) {
        __atomic_store(&wished.print_threshold, &from->print_threshold, __ATOMIC_RELAXED);
    } else if (field == FIELD(unused)) {
        TPI_STORE(wished.unused, from->unused);
        TPI_STORE(wished.unused_is_given, true);
    } else {
        return false;
    }
    return true;
}

static bool is_same(const tp_definition *a, const tp_definition *b) {
    bool same = a && b && a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = strcmp(a->values[i], b->values[i]) == 0;
    return same;
}

/* Whether the new definition only repeats the one before it, or the default. */
static bool is_repeated(const tpi_setting *setting, const tp_definition *now) {
    if (!now || now->overridden)
        return now && is_same(now, now->overridden);
    const char *fallback = strcmp(setting->default_text, "\"\"") == 0 ? "" : setting->default_text;
    return now->count == 1 && strcmp(now->values[0], fallback) == 0;
}

/* With the profiler off, most settings are meant to do nothing. */
static bool matters(const tpi_setting *setting) {
    return started.enabled || !setting->read || setting->offset == FIELD(enabled) ||
           setting->offset == FIELD(unused) || setting->offset == FIELD(allocator) ||
           setting->offset == FIELD(check_frees);
}

/* Takes the key's new value if it can. If not, it fills `message` and gives true. */
static bool review(tp_params *params, const char *key, char message[TPI_MESSAGE_BYTES]) {
    const tpi_setting *setting = tpi_setting_of(key);
    const tp_definition *now = tp_params_definition(params, key);
    if (!setting)
        return now && (tpi_describe_unknown(params, key, message) || started.enabled);
    tpi_settings fresh, before;
    memcpy(&before, now ? &started : &tpi_default_settings, sizeof before);
    memcpy(&fresh, &before, sizeof fresh);
    if (now && setting->read &&
        setting->read(params, setting, (char *)&fresh + setting->offset) != TP_OK) {
        tpi_format(message, TPI_MESSAGE_BYTES, "%s; the setting stays as it was", tp_last_error());
        return true;
    }
    bool ended = TPI_LOAD(has_ended);
    if (setting->read && !ended && wish(setting->offset, &fresh))
        return false;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): one is a copy of the other. */
    if ((now && setting->read && memcmp(&fresh, &before, sizeof fresh) == 0) ||
        is_repeated(setting, now) || !matters(setting))
        return false;
    tpi_format(message, TPI_MESSAGE_BYTES, "%s was %s after %s, which has no effect; %s", key,
               now ? "set" : "unset", ended ? "the final report" : "the run began",
               setting->read ? "set it before tp_initialize"
                             : "call tp_arena_set, or set it before tp_initialize");
    return true;
}

/* The program's call may have failed, and its error must last. */
static void take_change(const char *key, bool may_warn) {
    char error[TPI_MESSAGE_BYTES], message[TPI_MESSAGE_BYTES];
    tpi_format(error, sizeof error, "%s", tp_last_error());
    bool refused = review(tp_params_global(), key, message);
    if (refused && may_warn)
        tpi_params_warn(tp_params_global(), message);
    else if (refused)
        TPI_PUBLISH(owed[__atomic_fetch_add(&owed_count, 1, __ATOMIC_RELAXED) % TPI_COUNT(owed)],
                    key);
    if (strcmp(error, tp_last_error()) != 0)
        tpi_set_error("%s", error);
}

static void changed(const char *key) {
    take_change(key, TPI_LOAD(is_late));
}

void tpi_changes_watch(const tpi_settings *settings) {
    memcpy(&started, settings, sizeof started);
    wished = *settings;
    is_late = has_ended = false;
    memset(owed, 0, sizeof owed);
    TPI_PUBLISH(is_watched, true);
    tpi_params_watch(tp_params_global(), TPI_PREFIX ".", changed);
}

void tpi_changes_are_late(void) {
    TPI_STORE(is_late, true);
}

void tpi_changes_end(void) {
    for (size_t i = 0; i < TPI_COUNT(owed); i++) {
        const char *key = __atomic_exchange_n(&owed[i], NULL, __ATOMIC_ACQUIRE);
        if (key)
            take_change(key, true);
    }
    TPI_STORE(has_ended, true);
}
