/* A run from its start to its end. Each public call takes the turn, and the rest runs under it. */
#include "base/clock.h"
#include "base/lock.h"
#include "core/arena/heap.h"
#include "core/backends/tools.h"
#include "core/hooks/hooks.h"
#include "core/params/params.h"
#include "core/profile/save.h"
#include "core/profile/wire.h"
#include "core/run/addon.h"
#include "core/run/checkpoint.h"
#include "core/run/code.h"
#include "core/run/ending.h"
#include "core/run/identity.h"
#include "core/run/job.h"
#include "core/run/kept.h"
#include "core/run/output.h"
#include "core/run/plain.h"
#include "core/run/snapshot.h"
#include "core/run/turn.h"
#include "core/run/verbose.h"
#include "core/run/watchdog.h"
#include "core/series/recorder.h"
#include "core/settings/active.h"
#include "core/settings/changes.h"
#include "core/settings/unused.h"
#include "core/signals/signals.h"
#include "core/timer/device.h"
#include "core/timer/drawn.h"
#include "core/timer/pause.h"
#include "core/timer/reading.h"
#include "core/timer/step.h"
#include "core/timer/timer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static struct {
    bool ever_started;
    bool started;     /* between tp_initialize and tp_finalize */
    bool open;        /* and the final report is yet to come; MPI_Finalize may make it early */
    bool measuring;   /* and the profiler is enabled */
    bool provisional; /* an add-on started it, and the program's tp_initialize will replace it */
    bool is_forked_child;
    bool has_other_core; /* one inside the program, whose report must be the only one */
} run;

/* What goes wrong here is a warning, and must not replace an error in the inputs. */
static void start_listeners(bool speaks) {
    char error[TPI_MESSAGE_BYTES];
    tpi_format(error, sizeof error, "%s", tp_last_error());
    tpi_verbose_switch(tpi_active->verbose && speaks);
    tpi_tools_start(tpi_active->backends, tpi_active->tools_main_thread_only, speaks);
    tpi_trace_stop();
    if (tpi_output_takes_timeline())
        tpi_settings_start_timeline();
    if (strcmp(error, tp_last_error()) != 0)
        tpi_set_error("%s", error);
}

static bool has_peers(void) {
    return tpi_place->ranks > 1;
}

static bool start_measuring(void) {
    if (!tpi_timers_start(&(tpi_timer_options){tpi_active->signals, tpi_active->device_synchronize,
                                               tpi_active->max_overhead,
                                               tpi_active->device_synchronize_fraction}))
        return false;
    tpi_step_timer_set(tpi_active->step_timer);
    tpi_output_start();
    start_listeners(tpi_place->leads);
    tpi_checkpoints_start();

    int64_t start = tpi_snapshots_start();
    tpi_arenas_start(start);
    tpi_hooks_start(start, tpi_active->memprof_enabled);
    tpi_series_start(tpi_active->memprof_enabled, has_peers);
    tpi_endings_start();
    tpi_additions_start(tpi_active, false);
    tpi_timers_switch(true);
    tpi_watchdog_start();
    run.measuring = true;
    return true;
}

/* All that a forked child may do: it has none of the parent's threads, and calls no hooks. */
static void switch_off(void) {
    run.measuring = false;
    tpi_timers_switch(false);
    tpi_additions_stop();
    tpi_series_stop();
    tpi_teams_switch(false);
    tpi_hooks_stop();
    tpi_job_stop();
    tpi_endings_stop();
}

static void stop_measuring(void) {
    tpi_watchdog_stop();
    tpi_checkpoints_stop();
    tpi_timers_stop();
    switch_off();
    tpi_verbose_switch(false);
}

/* The child must leave the parent's files alone. */
static void enter_child(void) {
    run.is_forked_child |= run.started;
    run.started = run.open = false;
    switch_off();
    tpi_job_leave();
    tpi_turn_end();
}

static void stop_plain(void) {
    if (tpi_plain_is_on()) {
        tpi_teams_switch(false);
        tpi_additions_stop();
        tpi_watchdog_stop();
        tpi_checkpoints_stop();
        tpi_endings_stop();
    }
    tpi_plain_give_way();
}

/* A run that no merge has covered reports alone after all. */
static void end_keeping(bool merged) {
    if (tpi_is_kept() && !merged)
        tpi_output_report(
            &(tpi_occasion){.ended_by = "finalize", .complete = true, .unasked = true});
    if (tpi_is_kept())
        tpi_endings_stop();
    tpi_kept_drop(merged);
}

static tp_status initialize(int argc, char **argv, bool params_are_loaded, bool by_addon) {
    if (run.started && !run.provisional)
        return tpi_complain(TP_BAD_CALL, "tp_initialize was called twice; the first run goes on");
    if (!run.ever_started) {
        stop_plain();
        tpi_params_hold_at_fork();
        pthread_atfork(NULL, NULL, enter_child);
    }
    if (run.measuring)
        stop_measuring();
    end_keeping(false);
    run.ever_started = run.started = run.open = true;
    run.provisional = false;

    argc = argv ? argc : 0;
    tpi_identity_read(argc, argv, run.is_forked_child);
    tpi_params_set_quiet(tp_params_global(), true);
    tp_status status = tpi_job_load(argc, argv, params_are_loaded, by_addon);
    status = tpi_settings_activate(status);
    tpi_job_speak(by_addon && !params_are_loaded);
    if (tpi_active->enabled && !start_measuring())
        status = tpi_complain(TP_NO_MEMORY, "out of memory; this run is not profiled");
    return tpi_job_started(status, run.measuring);
}

/* A rank that measures nothing still takes part, or the others would wait for ever. */
static tp_status report(const tpi_occasion *occasion) {
    if (run.measuring)
        return tpi_output_report(occasion);
    if (occasion->collective)
        tpi_job_stand_by(tpi_step_of(occasion));
    return TP_OK;
}

static tp_status flush(bool collective) {
    tpi_run_survived();
    bool is_one_of_many = collective && tpi_place->merges_later && !tpi_place->leads;
    tp_status status = report(
        &(tpi_occasion){.ended_by = "flush", .collective = collective, .silent = is_one_of_many});
    if (!collective || !tpi_place->together)
        return status;
    status = tpi_job_agree(status, run.measuring);
    if (run.measuring && status == TP_OK)
        tpi_output_remove_own_profile(false);
    return status;
}

static void stop_for_good(void) {
    stop_measuring();
    tpi_trace_stop();
    tpi_tools_stop();
}

/* Makes the final report; `early` if the program goes on. The run, with its signal handlers, lasts
 * until the ranks have agreed: before that, the job's profile may not have been saved. */
static void close_run(bool early) {
    bool measured = run.measuring, merged = tpi_place->together;
    tpi_checkpoints_stop();
    tp_status status = report(&(tpi_occasion){
        .ended_by = "finalize", .complete = true, .collective = true, .early = early});
    tpi_changes_end();
    tpi_settings_refresh();
    if (status == TP_OK && tpi_place->leads)
        status = tpi_check_unused(tpi_active, tpi_place->ranks == 1 || tpi_place->apart, merged);
    status = tpi_job_agree(status, false);
    if (measured)
        stop_for_good();
    if (measured && merged && (status == TP_OK || status == TP_UNUSED_PARAMS))
        tpi_output_remove_own_profile(true);
    if (tpi_is_kept())
        tpi_endings_start();
    run.open = false;
}

static tp_status finalize(void) {
    if (!run.started)
        return TP_OK;
    if (run.open)
        close_run(false);
    tpi_params_end_run(tp_params_global());
    run.started = false;
    return tpi_job_status();
}

/* The program's calls. */

static tp_status initialize_own(int argc, char **argv, bool params_are_loaded) {
    if (!tpi_turn_enter())
        return TP_BAD_CALL;
    tp_status status = initialize(argc, argv, params_are_loaded, params_are_loaded);
    tpi_changes_are_late();
    tpi_warn_of_unread_words();
    return tpi_turn_leave(status);
}

tp_status tp_initialize(int argc, char **argv) {
    return initialize_own(argc, argv, false);
}

tp_status tp_private_initialize_with(int argc, char **argv, void (*load)(int, char **)) {
    if (!tp_is_initialized()) {
        tpi_params_forget_ended_run(tp_params_global());
        tpi_params_set_quiet(tp_params_global(), true);
        load(argc, argv);
    }
    return initialize_own(argc, argv, true);
}

bool tp_is_initialized(void) {
    return TPI_LOAD(run.started) && !TPI_LOAD(run.provisional);
}

tp_status tp_flush(void) {
    if (tpi_was_interrupted())
        return tpi_report_from_handler(false);
    return tpi_turn_enter() ? tpi_turn_leave(flush(true)) : TP_BAD_CALL;
}

tp_status tp_flush_local(void) {
    if (tpi_was_interrupted())
        return tpi_report_from_handler(false);
    return tpi_turn_enter() ? tpi_turn_leave(flush(false)) : TP_BAD_CALL;
}

tp_status tp_finalize(void) {
    if (tpi_was_interrupted())
        return tpi_report_from_handler(true);
    return tpi_turn_enter() ? tpi_turn_leave(finalize()) : TP_BAD_CALL;
}

/* The add-ons' calls: addon.h describes each. */

static void start_provisional(void) {
    if (TPI_LOAD(run.ever_started) || !tpi_turn_enter())
        return;
    if (!run.ever_started) {
        initialize(0, NULL, false, true);
        run.provisional = true;
        if (run.has_other_core && run.measuring)
            stop_for_good();
    }
    tpi_turn_leave(TP_OK);
}

/* A forked child of a plain run has a plain run of its own. */
static void follow_fork(void) {
    if (!tpi_plain_is_on())
        return;
    tpi_plain_follow_fork();
    tpi_snapshots_start_plain();
    tpi_endings_follow_fork();
    tpi_additions_start(tpi_active, true);
    tpi_turn_end();
}

static void start_plain(const tpi_plain_host *host, int argc, char **argv) {
    if (!tpi_turn_enter())
        return;
    tpi_plain_attach(host);
    if (run.ever_started) {
        tpi_plain_give_way();
    } else if (tpi_plain_prepare(argc, argv)) {
        pthread_atfork(NULL, NULL, follow_fork);
        tpi_snapshots_start_plain();
        tpi_endings_start();
        tpi_checkpoints_start();
        tpi_watchdog_start();
        tpi_plain_begin();
        tpi_additions_start(tpi_active, true);
    }
    tpi_turn_leave(TP_OK);
}

static void make_way(void) {
    if (tpi_turn_is_mine() || !tpi_turn_enter())
        return;
    run.has_other_core = true;
    if (!run.ever_started || run.provisional)
        tpi_heap_switch(false);
    stop_plain();
    if (run.provisional && run.measuring)
        stop_for_good();
    tpi_turn_leave(TP_OK);
}

static bool is_first_rank(void) {
    int rank = 0, ranks = 1;
    tpi_ask_launcher(&rank, &ranks);
    return rank == 0;
}

static void autostart(void) {
    const char *wanted = getenv("TINYPROF_AUTOSTART");
    if (wanted && strcmp(wanted, "1") == 0)
        start_provisional();
    else if (wanted && *wanted && strcmp(wanted, "0") != 0 && is_first_rank())
        tpi_warn("TINYPROF_AUTOSTART=%s has no effect: only 1 starts a run", wanted);
}

static void end_provisional(void) {
    if (tpi_turn_enter())
        tpi_turn_leave(run.provisional && !tpi_place->job ? finalize() : TP_OK);
}

static void rejoin(void) {
    if (!tpi_turn_enter())
        return;
    if (run.measuring)
        tpi_watchdog_stop();
    if (run.open)
        tpi_job_rejoin(run.measuring);
    if (run.measuring)
        tpi_watchdog_resume();
    tpi_turn_leave(TP_OK);
}

/* The run goes on, or has ended, as it would without the add-on. */
static void merge_local_run(void) {
    if (!tpi_place->merges_later || !(tpi_is_kept() || (run.measuring && !tpi_run_gave_up())))
        return;
    tpi_job_gather();
    tp_status status = tpi_output_report(&(tpi_occasion){.ended_by = "finalize",
                                                         .complete = true,
                                                         .collective = true,
                                                         .early = run.measuring,
                                                         .unasked = true});
    bool merged = tpi_job_scatter(status);
    if (merged)
        tpi_output_remove_own_profile(true);
    end_keeping(merged);
}

static void disband(void) {
    if (!tpi_turn_enter())
        return;
    if (tpi_place->is_local && !(run.open && run.provisional)) {
        merge_local_run();
    } else if (run.open) {
        if (run.measuring && tpi_run_gave_up())
            stop_for_good();
        tpi_job_gather();
        close_run(true);
    }
    tpi_turn_leave(TP_OK);
}

static void add(const tpi_addition *addition) {
    if (!tpi_turn_enter())
        return;
    tpi_additions_add(addition);
    tpi_turn_leave(TP_OK);
}

static size_t row_of(tpi_capture *capture, const tp_path *path) {
    return capture->profile->meta.plain ? 0 : tpi_capture_row(capture, path);
}

static tpi_moment moment(void) {
    return (tpi_moment){tpi_snapshots_since(), tpi_clock_now(), tpi_clock_tick_seconds(0),
                        tpi_place->rank};
}

static const tpi_core core = {.autostart = autostart,
                              .set_error = tpi_set_error,
                              .warn = tpi_warn,
                              .begin = tpi_timer_begin_reading,
                              .end = tpi_timer_end_reading,
                              .moment = moment,
                              .cut = tpi_series_cut,
                              .resident_bytes = tpi_usage_resident_bytes,
                              .meter_start = tpi_meter_start,
                              .meter_stop = tpi_meter_stop,
                              .meter_add = tpi_meter_add,
                              .whereabouts = tpi_whereabouts_of_caller,
                              .watch = tpi_watcher_add,
                              .unwatch = tpi_watcher_remove,
                              .teams = &tpi_team_calls,
                              .heap = &tpi_heap_entries,
                              .add = add,
                              .name_code = tpi_name_code,
                              .pool_array = tpi_pool_array,
                              .row_of = row_of,
                              .attach = tpi_job_attach,
                              .rejoin = rejoin,
                              .disband = disband,
                              .depart = tpi_job_depart,
                              .attend = tpi_job_attend,
                              .confer = tpi_job_confer,
                              .yield_signal = tpi_signal_yield,
                              .retake_signal = tpi_signal_retake,
                              .pack = tpi_profile_pack,
                              .absorb = tpi_profile_absorb,
                              .save_communicator = tpi_communicator_save,
                              .start = start_provisional,
                              .end_run = end_provisional,
                              .now = tpi_unpaused_now,
                              .add_section = tpi_section_add,
                              .mark_extra_end = tpi_mark_extra_end,
                              .lend_device = tpi_device_lend,
                              .draws_steps = tpi_drawn_is_asked,
                              .launcher = tpi_ask_launcher,
                              .start_plain = start_plain,
                              .make_way = make_way,
                              .report_bare_exit = tpi_report_bare_exit,
                              .stamp_files = tpi_plain_stamp,
                              .hide_signals = tpi_signals_hide,
                              .disguise_signal = tpi_signal_disguise,
                              .stand_in_for_signal = tpi_signal_stand_in,
                              .unpack = tpi_profile_unpack};

const tpi_core *tp_private_core(int version) {
    if (version == TPI_CORE_VERSION)
        return &core;
    tpi_warn("an add-on is switched off: it is from another release than the core; link or install "
             "them together");
    return NULL;
}
