#include "core/settings/unused.h"

#include "base/error.h"
#include "core/params/params.h"
#include "core/settings/names.h"
#include "core/timer/device.h"
#include "core/timer/drawn.h"
#include "core/timer/step.h"

#include <string.h>

#define NO_FUNCTION "the program never called tp_set_device_synchronize"

size_t tpi_warn_of_unused_keys(tp_params *params, bool all) {
    tpi_text lines = {0};
    size_t count = tpi_params_describe_unused(params, all, &lines), length = 0;
    for (const char *at = tpi_text_string(&lines); *at; at += length + (at[length] == '\n')) {
        length = strcspn(at, "\n");
        tpi_warn("%.*s", (int)length, at);
    }
    tpi_text_release(&lines);
    return count;
}

static size_t unused_elsewhere;

void tpi_warn_of_unused_elsewhere(const char *ranks, const char *line) {
    tpi_params_say(tp_params_global(), ranks, line);
    unused_elsewhere++;
}

static size_t warn_of_absent_arenas(const tpi_settings *settings) {
    size_t absent = 0;
    for (size_t i = 0; i < settings->preset_count; i++) {
        if (TPI_LOAD(settings->presets[i].applied))
            continue;
        const char *key = settings->presets[i].key;
        char origin[512];
        tpi_warn("%s: %s had no effect: the program made no arena called \"%s\"",
                 tpi_params_origin(tp_params_global(), key, origin, sizeof origin), key,
                 settings->presets[i].arena);
        absent++;
    }
    return absent;
}

static bool warn_of_absent_step_timer(const tpi_settings *settings, bool alone) {
    const char *key = TPI_PREFIX ".step_timer";
    char origin[512];
    if (!settings->enabled || !*settings->step_timer || tpi_step_timer_has_ended())
        return false;
    tpi_warn("%s: %s had no effect: no timer \"%s\" ended%s",
             tpi_params_origin(tp_params_global(), key, origin, sizeof origin), key,
             settings->step_timer, alone ? "" : " on the leading rank");
    return alone;
}

/* NULL if it had an effect. */
static const char *why_no_step_was_synchronized(const tpi_settings *settings) {
    tpi_device_facts device = tpi_device_so_far();
    if (settings->device_synchronize)
        return "device_synchronize_around_region is on, and synchronizes them all";
    if (!device.has_function)
        return device.is_absent ? "this build of the program has no device" : NO_FUNCTION;
    if (tpi_drawn_so_far().synchronized_steps)
        return NULL;
    return tpi_drawn_so_far().steps ? "the run ended before a step was drawn; raise the fraction"
                                    : "the program marks no steps; set " TPI_PREFIX
                                      ".step_timer, or call tp_step";
}

/* AMReX's inputs files serve its CPU builds too, which take its own setting in silence. */
static void warn_of_idle_synchronization(const tpi_settings *settings) {
    tpi_device_facts device = tpi_device_so_far();
    const struct {
        const char *key, *why;
    } rows[] = {
        {TPI_PREFIX ".device_synchronize_around_region",
         settings->device_synchronize && !device.has_function && !device.is_absent ? NO_FUNCTION
                                                                                   : NULL},
        {TPI_PREFIX ".device_synchronize_fraction",
         settings->device_synchronize_fraction > 0 ? why_no_step_was_synchronized(settings) : NULL},
    };
    char origin[512];
    for (size_t i = 0; settings->enabled && i < TPI_COUNT(rows); i++)
        if (rows[i].why)
            tpi_warn("%s: %s had no effect: %s",
                     tpi_params_origin(tp_params_global(), rows[i].key, origin, sizeof origin),
                     rows[i].key, rows[i].why);
}

static void warn_of_idle_options(const tpi_settings *settings) {
    for (size_t i = 0; i < settings->preset_count; i++) {
        const tpi_arena_preset *preset = &settings->presets[i];
        char origin[512];
        const char *why = preset->bytes ? tpi_arena_objection_to(preset) : NULL;
        if (why)
            tpi_warn("%s: %s had no effect: %s",
                     tpi_params_origin(tp_params_global(), preset->key, origin, sizeof origin),
                     preset->key, why);
    }
}

static bool is_unread_setting(char *word) {
    char *equals = strchr(word, '=');
    if (!equals || !tpi_has_our_prefix(word))
        return false;
    *equals = '\0';
    const tp_definition *given = tp_params_definition(tp_params_global(), word);
    *equals = '=';
    /* The program may have loaded or set it in a way of its own. */
    while (given && strcmp(given->source, TPI_COMMAND_LINE) != 0 &&
           strcmp(given->source, "text") != 0 && strcmp(given->source, "set by the program") != 0 &&
           !(given->count && strcmp(given->values[0], equals + 1) == 0))
        given = given->overridden;
    return !given;
}

void tpi_warn_of_unread_words(void) {
    static bool has_looked;
    char error[TPI_MESSAGE_BYTES], message[TPI_MESSAGE_BYTES];
    tpi_text words = {0};
    if (has_looked || tpi_params_told_of_arguments(tp_params_global()))
        return;
    has_looked = true;
    tpi_format(error, sizeof error, "%s", tp_last_error());
    if (tpi_params_read_file("/proc/self/cmdline", &words) != TP_OK)
        tpi_set_error("%s", error);
    bool after_dashes = false;
    for (size_t at = 0; at < words.length; at += strlen(words.data + at) + 1) {
        char *word = words.data + at;
        after_dashes |= strcmp(word, "--") == 0;
        if (!is_unread_setting(word))
            continue;
        tpi_params_warn(
            tp_params_global(),
            tpi_format(message, sizeof message,
                       TPI_COMMAND_LINE
                       ": %.200s was not read, because %s; give it in " TPI_PARAMS_VARIABLE "%s",
                       word,
                       after_dashes ? "it follows --"
                                    : "the program does not pass it to tp_initialize",
                       after_dashes ? " or before the --" : ""));
        break;
    }
    tpi_text_release(&words);
}

bool tpi_checks_unused(const tpi_settings *settings) {
    return settings->unused != TPI_UNUSED_OFF && (settings->enabled || settings->unused_is_given);
}

tp_status tpi_check_unused(const tpi_settings *settings, bool alone, bool has_heard) {
    size_t count = unused_elsewhere;
    unused_elsewhere = 0;
    tpi_warn_of_unread_words();
    if (!tpi_checks_unused(settings))
        return TP_OK;
    count += tpi_warn_of_unused_keys(tp_params_global(), settings->unused != TPI_UNUSED_WARN);
    count += (alone || has_heard ? warn_of_absent_arenas(settings) : 0) + settings->unknown_keys;
    count += warn_of_absent_step_timer(settings, alone);
    warn_of_idle_options(settings);
    warn_of_idle_synchronization(settings);
    if (!count || settings->unused != TPI_UNUSED_ERROR)
        return TP_OK;
    tpi_set_error("%zu %s had no effect, and " TPI_PREFIX ".unused is \"error\"", count,
                  count == 1 ? "parameter" : "parameters");
    tpi_warn("%s", tp_last_error());
    return TP_UNUSED_PARAMS;
}
