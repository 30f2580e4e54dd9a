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
#include <stdlib.h>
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
    tpi_tools_start();
    tpi_run.timer_cost_ticks = tpi_timers_cost();
    tpi_run_survived();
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
    tpi_job_stop();
    tpi_signals_stop();
}

/* The child has none of the parent's threads, and must leave its files alone. */
static void enter_child(void) {
    tpi_params_after_fork();
    tpi_run.is_forked_child |= tpi_run.started;
    tpi_job_enter_child();
    tpi_turn_end();
    stop_measuring();
    tpi_run.started = false;
}

static void set_up(void) {
    /* A child runs its handlers oldest first, and ours needs the lock that this one frees. */
    tpi_hooks_stop();
    pthread_atfork(tpi_params_before_fork, tpi_params_after_fork, enter_child);
}

static void end_measuring(void) {
    tpi_checkpoints_stop();
    tpi_timers_end_all();
    stop_measuring();
    tpi_verbose_switch(false);
}

static tp_status initialize(int argc, char **argv) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (tpi_run.started && !tpi_run.provisional)
        return complain(TP_BAD_CALL, "tp_initialize was called twice; the first run goes on");
    pthread_once(&once, set_up);
    if (tpi_run.measuring)
        end_measuring();
    tpi_run.started = true;
    tpi_run.provisional = tpi_run.closed = false;
    tpi_run.pid = getpid();
    tpi_identity_read(argc, argv);
    tp_status status = read_settings(argc, argv);
    tp_status started = tpi_run.settings.enabled ? start_measuring() : TP_OK;
    status = tpi_job_started(started != TP_OK ? started : status);
    tpi_run.failed_start = status != TP_OK;
    return status;
}

/* A rank that measures nothing still takes part, or the others would wait for ever. */
static tp_status report(const tpi_occasion *occasion) {
    if (tpi_run.measuring)
        return tpi_output_report(occasion);
    if (occasion->collective)
        tpi_job_stand_by();
    return TP_OK;
}

static tp_status flush(bool collective) {
    tpi_run_survived();
    tp_status status = report(&(tpi_occasion){.ended_by = "flush", .collective = collective});
    return collective && tpi_run.together ? tpi_job_agree(status, true) : status;
}

static void close_run(bool early) {
    bool measured = tpi_run.measuring, merged = tpi_run.together;
    tpi_checkpoints_stop();
    tp_status status = report(&(tpi_occasion){
        .ended_by = "finalize", .complete = true, .collective = true, .early = early});
    if (measured) {
        end_measuring();
        tpi_tools_stop();
        status = status == TP_OK ? tpi_check_unused() : status;
    }
    status = tpi_job_agree(status, false);
    if (measured && merged && (status == TP_OK || status == TP_UNUSED_PARAMS))
        tpi_output_remove_checkpoint();
    tpi_run.closed = true;
}

static tp_status finalize(void) {
    if (!tpi_run.started)
        return TP_OK;
    if (!tpi_run.closed)
        close_run(false);
    tpi_params_end_run(tp_params_global());
    tpi_run.started = false;
    return tpi_job_status();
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
    return TPI_LOAD(tpi_run.started) && !TPI_LOAD(tpi_run.provisional);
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

void tpi_run_start_provisional(void) {
    visit v;
    if (TPI_LOAD(tpi_run.pid) || enter(&v))
        return;
    if (!tpi_run.pid) {
        initialize(0, NULL);
        tpi_run.provisional = true;
    }
    leave(&v, TP_OK);
}

void tpi_run_autostart(void) {
    const char *wanted = getenv("TINYPROF_AUTOSTART");
    if (wanted && strcmp(wanted, "1") == 0)
        tpi_run_start_provisional();
}

void tpi_run_end_provisional(void) {
    visit v;
    if (!enter(&v))
        leave(&v, tpi_run.provisional && !tpi_run.job ? finalize() : TP_OK);
}

void tpi_run_rejoin(void) {
    visit v;
    if (enter(&v))
        return;
    if (tpi_run.started && !tpi_run.closed)
        tpi_job_rejoin();
    leave(&v, TP_OK);
}

void tpi_run_disband(void) {
    visit v;
    if (enter(&v))
        return;
    /* A program that gives up over a bad inputs file has nothing to report. */
    if (tpi_run.measuring && tpi_run.failed_start && !tpi_timers_were_used()) {
        end_measuring();
        tpi_tools_stop();
    }
    if (tpi_run.started && !tpi_run.closed)
        close_run(true);
    leave(&v, TP_OK);
}
