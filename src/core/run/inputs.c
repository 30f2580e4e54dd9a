/* Reads a starting run's inputs into its settings, and tells what is wrong with them. */
#include "base/error.h"
#include "core/params/params.h"
#include "core/run/run.h"

/* Findings wait here, because whether to print them depends on settings that come later. */
typedef struct findings {
    tpi_text errors, warnings; /* lines, each with its terminator */
} findings;

static void keep_finding(void *user, bool is_error, const char *key, const char *message) {
    (void)key;
    findings *found = user;
    tpi_printf(is_error ? &found->errors : &found->warnings, "%s%c", message, '\0');
}

tp_status tpi_inputs_read(int argc, char **argv) {
    tp_params *params = tp_params_global();
    findings found = {0};
    tpi_params_set_quiet(params, true);
    tp_status status = tpi_job_load(params, argc, argv);
    if (status != TP_OK)
        keep_finding(&found, true, NULL, tp_last_error());

    tpi_settings settings;
    if (tpi_settings_read(params, &settings, keep_finding, &found) && status == TP_OK)
        status = TP_BAD_VALUE;
    tpi_arenas_configure(
        &(tpi_arena_settings){.use_malloc = settings.allocator == TPI_ALLOCATOR_SYSTEM,
                              .check_frees = settings.check_frees,
                              .quiet = !settings.enabled,
                              .presets = settings.presets,
                              .preset_count = settings.preset_count});
    tpi_pool_release(&tpi_run.settings.pool);
    tpi_run.settings = settings;

    if (tpi_run.rank == 0)
        tpi_warn_each(found.errors.data, found.errors.length);
    if (tpi_run.rank == 0 && settings.enabled) {
        tpi_params_flush_warnings(params);
        tpi_params_set_quiet(params, false);
        tpi_warn_each(found.warnings.data, found.warnings.length);
    }
    if (found.errors.length)
        tpi_set_error("%s", found.errors.data);
    tpi_text_release(&found.errors);
    tpi_text_release(&found.warnings);
    return status;
}
