/* tp_initialize, tp_flush and tp_finalize. */
#include "runtime/run.h"

#include "base/clock.h"
#include "base/error.h"
#include "config/config.h"
#include "hooks/hooks.h"
#include "tinyprof/run.h"

#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

tpi_run_state tpi_run = {.ranks = 1};

/* Findings wait here, because whether to print them depends on settings that come later. */
typedef struct findings {
    tpi_text errors, warnings; /* lines, each with its terminator */
} findings;

static void keep_finding(void *user, bool is_error, const char *key, const char *message) {
    (void)key;
    findings *found = user;
    tpi_printf(is_error ? &found->errors : &found->warnings, "%s%c", message, '\0');
}

static void print_findings(const tpi_text *lines) {
    for (size_t at = 0; at < lines->length; at += strlen(lines->data + at) + 1)
        tpi_warn("%s", lines->data + at);
}

static tp_status read_settings(int argc, char **argv) {
    tp_params *params = tp_params_global();
    findings found = {0};
    tpi_params_set_quiet(params, true);
    tp_status status = tpi_params_start_run(params, argc, argv);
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
        print_findings(&found.errors);
    if (tpi_run.rank == 0 && settings.enabled) {
        tpi_params_flush_warnings(params);
        tpi_params_set_quiet(params, false);
        print_findings(&found.warnings);
    }
    if (found.errors.length)
        tpi_set_error("%s", found.errors.data);
    tpi_text_release(&found.errors);
    tpi_text_release(&found.warnings);
    return status;
}

static tp_status complain(tp_status status, const char *message) {
    tpi_warn("%s", message);
    return TPI_FAIL(status, "%s", message);
}

static tp_status start_measuring(void) {
    const tpi_settings *settings = &tpi_run.settings;
    if (!tpi_timers_start(&(tpi_timer_options){settings->signals, settings->device_synchronize}))
        return complain(TP_NO_MEMORY, "out of memory; this run is not profiled");
    tpi_output_start();
    tpi_verbose_switch(settings->verbose && tpi_run.rank == 0);
    tpi_run.timer_cost_ticks = tpi_timers_cost();
    tpi_endings_start();
    tpi_signals_start();
    tpi_checkpoints_start();

    tpi_run.start = tpi_clock_now();
    tpi_arenas_start(tpi_run.start);
    tpi_hooks_start(tpi_run.start, settings->memprof_enabled);
    TPI_PUBLISH(tpi_run.measuring, true);
    tpi_timers_switch(true);
    return TP_OK;
}

static void stop_measuring(void) {
    TPI_PUBLISH(tpi_run.measuring, false);
    tpi_timers_switch(false);
    tpi_hooks_stop();
    tpi_signals_stop();
}

/* The child has none of the parent's threads, and must leave its files alone. */
static void enter_child(void) {
    tpi_params_after_fork();
    tpi_run.is_forked_child |= tpi_run.started;
    tpi_run.job = NULL;
    tpi_run.rank = 0;
    tpi_run.ranks = 1;
    tpi_turn_end();
    stop_measuring();
    tpi_run.started = false;
}

static void set_up(void) {
    /* A child runs its handlers oldest first, and ours needs the lock that this one frees. */
    tpi_hooks_stop();
    pthread_atfork(tpi_params_before_fork, tpi_params_after_fork, enter_child);
}

static tp_status initialize(int argc, char **argv) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (tpi_run.started)
        return complain(TP_BAD_CALL, "tp_initialize was called twice; the first run goes on");
    pthread_once(&once, set_up);
    tpi_run.started = true;
    tpi_run.pid = getpid();
    tpi_identity_read(argc, argv);
    tp_status status = read_settings(argc, argv);
    tpi_run.failed_start = status != TP_OK;
    tp_status started = tpi_run.settings.enabled ? start_measuring() : TP_OK;
    return started != TP_OK ? started : status;
}

static tp_status flush(bool collective) {
    if (!tpi_run.measuring)
        return TP_OK;
    tpi_run_survived();
    return tpi_output_report(&(tpi_occasion){.ended_by = "flush", .collective = collective});
}

static tp_status finalize(void) {
    tp_status status = TP_OK;
    if (!tpi_run.started)
        return TP_OK;
    if (tpi_run.measuring) {
        tpi_checkpoints_stop();
        status = tpi_output_report(
            &(tpi_occasion){.ended_by = "finalize", .complete = true, .collective = true});
        tpi_timers_end_all();
        stop_measuring();
        tpi_verbose_switch(false);
        status = status == TP_OK ? tpi_check_unused() : status;
    }
    tpi_params_end_run(tp_params_global());
    tpi_run.started = false;
    return status;
}

/* The host keeps its errno and its floating-point flags, and its traps do not fire in here. */
typedef struct visit {
    int saved_errno;
    fenv_t environment;
} visit;

static tp_status enter(visit *v) {
    if (tpi_turn_take(-1) != TPI_TURN_TAKEN)
        return complain(TP_BAD_CALL, "tp_initialize, tp_flush and tp_finalize cannot be called "
                                     "from inside one another; ignored");
    v->saved_errno = errno;
    feholdexcept(&v->environment);
    return TP_OK;
}

static tp_status leave(const visit *v, tp_status status) {
    fesetenv(&v->environment);
    errno = v->saved_errno;
    tpi_turn_end();
    return status;
}

tp_status tp_initialize(int argc, char **argv) {
    visit v;
    return enter(&v) ? TP_BAD_CALL : leave(&v, initialize(argv ? argc : 0, argv));
}

bool tp_is_initialized(void) {
    return TPI_LOAD(tpi_run.started);
}

tp_status tp_flush(void) {
    visit v;
    return enter(&v) ? TP_BAD_CALL : leave(&v, flush(true));
}

tp_status tp_flush_local(void) {
    visit v;
    return enter(&v) ? TP_BAD_CALL : leave(&v, flush(false));
}

tp_status tp_finalize(void) {
    visit v;
    return enter(&v) ? TP_BAD_CALL : leave(&v, finalize());
}
