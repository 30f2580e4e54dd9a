#include "core/settings/unused.h"

#include "base/error.h"
#include "core/params/params.h"

#include <string.h>

static void warn_lines(const char *text) {
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        tpi_warn("%.*s", (int)length, text);
    }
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
    if (!*settings->step_timer || tpi_step_timer_has_ended())
        return false;
    tpi_warn("%s: %s had no effect: no timer \"%s\" ended%s",
             tpi_params_origin(tp_params_global(), key, origin, sizeof origin), key,
             settings->step_timer, alone ? "" : " on the leading rank");
    return alone;
}

tp_status tpi_check_unused(const tpi_settings *settings, bool alone) {
    if (settings->unused == TPI_UNUSED_OFF)
        return TP_OK;
    tpi_text text = {0};
    size_t count =
        tpi_params_describe_unused(tp_params_global(), settings->unused != TPI_UNUSED_WARN, &text);
    warn_lines(tpi_text_string(&text));
    tpi_text_release(&text);
    count += (alone ? warn_of_absent_arenas(settings) : 0) + settings->unknown_keys;
    count += warn_of_absent_step_timer(settings, alone);
    if (!count || settings->unused != TPI_UNUSED_ERROR)
        return TP_OK;
    tpi_set_error("%zu %s had no effect, and " TPI_PREFIX ".unused is \"error\"", count,
                  count == 1 ? "parameter" : "parameters");
    tpi_warn("%s", tp_last_error());
    return TP_UNUSED_PARAMS;
}
