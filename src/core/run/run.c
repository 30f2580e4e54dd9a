/* tp_initialize, tp_flush and tp_finalize. */
#include "core/run/run.h"

#include "base/clock.h"
#include "base/error.h"
#include "core/hooks/hooks.h"
#include "core/params/params.h"
#include "tinyprof/run.h"

#include <pthread.h>
#include <unistd.h>

tpi_run_state tpi_run = {.ranks = 1};

static tp_status start_measuring(void) {
    const tpi_settings *settings = &tpi_run.settings;
    if (!tpi_timers_start(&(tpi_timer_options){settings->signals, settings->device_synchronize}))
        return tpi_complain(TP_NO_MEMORY, "out of memory; this run is not profiled");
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
    tpi_run.is_forked_child |= tpi_run.started;
    tpi_job_enter_child();
    tpi_turn_end();
    stop_measuring();
    tpi_run.started = false;
}

static void set_up(void) {
    tpi_params_hold_at_fork();
    pthread_atfork(NULL, NULL, enter_child);
}

void tpi_run_end_measuring(void) {
    tpi_checkpoints_stop();
    tpi_timers_end_all();
    stop_measuring();
    tpi_verbose_switch(false);
}

tp_status tpi_run_initialize(int argc, char **argv) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (tpi_run.started && !tpi_run.provisional)
        return tpi_complain(TP_BAD_CALL, "tp_initialize was called twice; the first run goes on");
    pthread_once(&once, set_up);
    if (tpi_run.measuring)
        tpi_run_end_measuring();
    tpi_run.started = true;
    tpi_run.provisional = tpi_run.closed = false;
    tpi_run.pid = getpid();
    tpi_identity_read(argc, argv);
    tp_status status = tpi_inputs_read(argc, argv);
    tp_status started = tpi_run.settings.enabled ? start_measuring() : TP_OK;
    status = tpi_job_started(started != TP_OK ? started : status);
    tpi_run.failed_start = status != TP_OK;
    return status;
}

bool tpi_run_gave_up(void) {
    return tpi_run.failed_start && !tpi_timers_were_used();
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

void tpi_run_close(bool early) {
    bool measured = tpi_run.measuring, merged = tpi_run.together;
    tpi_checkpoints_stop();
    tp_status status = report(&(tpi_occasion){
        .ended_by = "finalize", .complete = true, .collective = true, .early = early});
    if (measured) {
        tpi_run_end_measuring();
        tpi_tools_stop();
        status = status == TP_OK ? tpi_check_unused() : status;
    }
    status = tpi_job_agree(status, false);
    if (measured && merged && (status == TP_OK || status == TP_UNUSED_PARAMS))
        tpi_output_remove_checkpoint();
    tpi_run.closed = true;
}

tp_status tpi_run_finalize(void) {
    if (!tpi_run.started)
        return TP_OK;
    if (!tpi_run.closed)
        tpi_run_close(false);
    tpi_params_end_run(tp_params_global());
    tpi_run.started = false;
    return tpi_job_status();
}

tp_status tp_initialize(int argc, char **argv) {
    tpi_visit v;
    return tpi_visit_enter(&v) ? TP_BAD_CALL
                               : tpi_visit_leave(&v, tpi_run_initialize(argv ? argc : 0, argv));
}

bool tp_is_initialized(void) {
    return TPI_LOAD(tpi_run.started) && !TPI_LOAD(tpi_run.provisional);
}

tp_status tp_flush(void) {
    tpi_visit v;
    return tpi_visit_enter(&v) ? TP_BAD_CALL : tpi_visit_leave(&v, flush(true));
}

tp_status tp_flush_local(void) {
    tpi_visit v;
    return tpi_visit_enter(&v) ? TP_BAD_CALL : tpi_visit_leave(&v, flush(false));
}

tp_status tp_finalize(void) {
    tpi_visit v;
    return tpi_visit_enter(&v) ? TP_BAD_CALL : tpi_visit_leave(&v, tpi_run_finalize());
}
