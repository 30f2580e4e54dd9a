#include "core/settings/active.h"

#include "base/error.h"
#include "core/params/params.h"
#include "core/settings/read.h"

#include <string.h>

static tpi_settings active;
const tpi_settings *const tpi_active = &active;

/* Messages wait here, because whether to print them depends on settings that come later. */
typedef struct held_messages {
    tpi_text errors, warnings; /* lines, each with its terminator */
} held_messages;

static void hold(void *user, bool is_error, const char *key, const char *message) {
    (void)key;
    held_messages *held = user;
    tpi_printf(is_error ? &held->errors : &held->warnings, "%s%c", message, '\0');
}

tp_status tpi_settings_activate(tp_status loaded, bool speaks) {
    tp_params *params = tp_params_global();
    held_messages held = {0};
    if (loaded != TP_OK)
        hold(&held, true, NULL, tp_last_error());

    tpi_settings fresh;
    size_t errors = tpi_settings_read(params, &fresh, hold, &held);
    tpi_arenas_configure(
        &(tpi_arena_settings){.use_malloc = fresh.allocator == TPI_ALLOCATOR_SYSTEM,
                              .check_frees = fresh.check_frees,
                              .quiet = !fresh.enabled,
                              .presets = fresh.presets,
                              .preset_count = fresh.preset_count});
    tpi_pool_release(&active.pool);
    active = fresh;

    if (speaks)
        tpi_warn_each(held.errors.data, held.errors.length);
    if (speaks && active.enabled) {
        tpi_params_set_quiet(params, false);
        tpi_warn_each(held.warnings.data, held.warnings.length);
    }
    if (held.errors.length)
        tpi_set_error("%s", held.errors.data);
    tpi_text_release(&held.errors);
    tpi_text_release(&held.warnings);
    return loaded == TP_OK && errors ? TP_BAD_VALUE : loaded;
}

static void tell(void *user, bool is_error, const char *key, const char *message) {
    (void)user, (void)is_error, (void)key;
    tpi_warn("%s", message);
}

void tpi_settings_activate_plain(tp_params *params) {
    tpi_settings_read(params, &active, tell, NULL);
    if (*active.trace_file)
        tpi_warn("no timeline is recorded: this program has no timers");
    active.trace_file = "";
    /* By that name it would be whatever descriptor 2 has become. */
    if (strcmp(active.output_file, "/dev/stderr") == 0)
        active.output_file = "";
}

void tpi_settings_start_timeline(bool speaks) {
    if (!*active.trace_file) {
        if (active.trace_steps.last && speaks)
            tpi_warn(TPI_PREFIX ".trace_steps has no effect without " TPI_PREFIX ".trace_file");
    } else if (tpi_trace_start(active.trace_memory, active.trace_steps) != TP_OK) {
        tpi_warn("no timeline is recorded: %s", tp_last_error());
        active.trace_file = "";
    } else if (active.memprof_enabled) {
        tpi_arenas_each(tpi_trace_arena_holds);
    }
}
