#include "core/settings/active.h"

#include "base/error.h"
#include "core/arena/heap.h"
#include "core/params/params.h"
#include "core/settings/changes.h"
#include "core/settings/names.h"
#include "core/settings/read.h"
#include "core/settings/unused.h"

#include <stdlib.h>
#include <string.h>

static tpi_settings active;
static tpi_text untold_errors;
static bool has_sampler;
const tpi_settings *const tpi_active = &active;

/* Messages wait here, because whether to print them depends on settings that come later. */
typedef struct held_messages {
    tpi_text errors, unknown; /* lines, each with its terminator */
} held_messages;

static void hold(void *user, tpi_trouble trouble, const char *key, const char *message) {
    held_messages *held = user;
    if (trouble == TPI_BAD_SETTING || trouble == TPI_UNKNOWN)
        tpi_printf(trouble == TPI_UNKNOWN ? &held->unknown : &held->errors, "%s%c", message, '\0');
    else
        tpi_params_point_at(tp_params_global(), key, false, message);
}

static void warn_of(tp_params *params, const char *key, const char *why) {
    char origin[512], message[TPI_MESSAGE_BYTES];
    tpi_params_origin(params, key, origin, sizeof origin);
    if (*origin)
        tpi_params_warn(params, tpi_format(message, sizeof message, "%s: %s has no effect %s",
                                           origin, key, why));
}

static bool verbose_hides_v(tp_params *params) {
    int v = active.verbose;
    return tp_params_int_at(params, TPI_PREFIX ".v", 0, &v) == TP_OK && !v != !active.verbose;
}

/* Settings that do nothing because of another. A default, or one that turns a thing off, has no
 * effect to lose. Checkpoints, signals and back ends speak for themselves as they start. */
static void warn_of_idle_settings(tp_params *params) {
    const char *tools = getenv("TINYPROF_TOOLS");
    for (size_t i = 0; i < active.preset_count; i++)
        if (active.presets[i].option == TP_OPTION_INIT_SIZE && active.presets[i].bytes &&
            (!TPI_HAVE_JEMALLOC || active.allocator == TPI_ALLOCATOR_SYSTEM))
            warn_of(params, active.presets[i].key,
                    "with the system's allocator, unless the program supplies that arena's memory");
    if (!TPI_HAVE_JEMALLOC && active.allocator == TPI_ALLOCATOR_JEMALLOC)
        warn_of(params, TPI_PREFIX ".allocator", "in this build, which has no jemalloc");
    if (!active.enabled)
        return;
    if (active.sample_hz > 0 && !has_sampler)
        warn_of(params, TPI_PREFIX ".sample_hz",
                "without libtinyprof-sample: link it, or use tinyprof run without --light");
    if (active.file_per_node && !*active.profile_file)
        warn_of(params, TPI_PREFIX ".file_per_node", "without " TPI_PREFIX ".profile_file");
    if (active.hang_action == TPI_HANG_TERMINATES && active.hang_seconds <= 0)
        warn_of(params, TPI_PREFIX ".hang_action", "without " TPI_PREFIX ".hang_seconds");
    if (verbose_hides_v(params))
        warn_of(params, TPI_PREFIX ".v", "while " TPI_PREFIX ".verbose is set");
    if (active.tools_main_thread_only && !(tools && *tools))
        warn_of(params, TPI_PREFIX ".tools_main_thread_only", "without TINYPROF_TOOLS");
    if (!*active.trace_file && active.trace_steps.last)
        warn_of(params, TPI_PREFIX ".trace_steps", "without " TPI_PREFIX ".trace_file");
    if (!*active.trace_file && active.trace_memory != tpi_default_settings.trace_memory)
        warn_of(params, TPI_PREFIX ".trace_memory", "without " TPI_PREFIX ".trace_file");
}

static void switch_heap(void) {
    tpi_heap_switch(active.enabled && active.memprof_enabled && active.heap);
}

tp_status tpi_settings_activate(tp_status loaded) {
    tp_params *params = tp_params_global();
    held_messages held = {0};
    if (loaded != TP_OK)
        hold(&held, TPI_BAD_SETTING, NULL, tp_last_error());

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
    tpi_changes_watch(&active);
    switch_heap();

    for (size_t at = 0; at < held.unknown.length; at += strlen(held.unknown.data + at) + 1)
        if (active.enabled || tpi_checks_unused(&active))
            tpi_params_warn(params, held.unknown.data + at);
    warn_of_idle_settings(params);
    tpi_warn_of_variables(params);

    for (size_t at = 0; at < held.errors.length; at += strlen(held.errors.data + at) + 1)
        if (tpi_params_is_news(params, held.errors.data + at))
            tpi_printf(&untold_errors, "%s%c", held.errors.data + at, '\0');
    if (held.errors.length)
        tpi_set_error("%s", held.errors.data);
    tpi_text_release(&held.errors);
    tpi_text_release(&held.unknown);
    return loaded == TP_OK && errors ? TP_BAD_VALUE : loaded;
}

tpi_text tpi_settings_take_errors(void) {
    tpi_text errors = untold_errors;
    untold_errors = (tpi_text){0};
    return errors;
}

void tpi_settings_speak(void) {
    for (size_t at = 0; at < untold_errors.length; at += strlen(untold_errors.data + at) + 1)
        tpi_params_say(tp_params_global(), "", untold_errors.data + at);
    tpi_text_release(&untold_errors);
    tpi_params_set_quiet(tp_params_global(), false);
}

static void tell(void *user, tpi_trouble trouble, const char *key, const char *message) {
    (void)user, (void)trouble, (void)key;
    tpi_warn("%s", message);
}

static void warn_of_settings_for_timers(tp_params *params) {
    const struct {
        const char *key;
        bool is_set;
    } rows[] = {
        {TPI_PREFIX ".v", active.verbose},
        {TPI_PREFIX ".verbose", active.verbose},
        {TPI_PREFIX ".device_synchronize_around_region", active.device_synchronize},
        {TPI_PREFIX ".device_synchronize_fraction", active.device_synchronize_fraction > 0},
        {TPI_PREFIX ".backend", active.backends},
        {TPI_PREFIX ".max_overhead", active.max_overhead > 0},
        {TPI_PREFIX ".step_timer", *active.step_timer},
        {TPI_PREFIX ".allocator", active.allocator},
        {TPI_PREFIX ".check_frees", active.check_frees},
    };
    for (size_t i = 0; i < TPI_COUNT(rows); i++)
        if (rows[i].is_set)
            warn_of(params, rows[i].key, "on a program without timers and arenas");
    for (size_t i = 0; i < active.preset_count; i++)
        warn_of(params, active.presets[i].key, "on a program without timers and arenas");
}

void tpi_settings_activate_plain(tp_params *params) {
    tpi_settings_read(params, &active, tell, NULL);
    switch_heap();
    warn_of_settings_for_timers(params);
    warn_of_idle_settings(params);
    tpi_warn_of_variables(params);
    if (active.unused != TPI_UNUSED_OFF)
        tpi_warn_of_unused_keys(params, false);
    if (*active.trace_file)
        tpi_warn("no timeline is recorded: this program has no timers");
    active.trace_file = "";
    /* By that name it would be whatever descriptor 2 has become. */
    if (strcmp(active.output_file, "/dev/stderr") == 0)
        active.output_file = "";
}

void tpi_settings_have_sampler(void) {
    has_sampler = true;
}

void tpi_settings_refresh(void) {
    tpi_changes_apply(&active);
}

void tpi_settings_start_timeline(void) {
    if (!*active.trace_file)
        return;
    if (tpi_trace_start(active.trace_memory, active.trace_steps) != TP_OK) {
        tpi_warn("no timeline is recorded: %s", tp_last_error());
        active.trace_file = "";
    } else if (active.memprof_enabled) {
        tpi_arenas_each(tpi_trace_arena_holds);
    }
}
