#include "core/run/ending.h"

#include "base/lock.h"
#include "base/signal_name.h"
#include "base/signal_stack.h"
#include "base/streams.h"
#include "core/run/job.h"
#include "core/run/kept.h"
#include "core/run/liaison.h"
#include "core/run/output.h"
#include "core/run/plain.h"
#include "core/run/snapshot.h"
#include "core/run/stillness.h"
#include "core/run/turn.h"
#include "core/settings/active.h"
#include "core/signals/exits.h"
#include "core/signals/signals.h"
#include "core/text/report.h"

#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <unistd.h>

/* A dying process waits this long for another thread's report, and spreads its ranks' writes over
 * this much. Open MPI gives ranks one second between SIGTERM and SIGKILL. */
enum {
    PATIENCE_MILLISECONDS = 400,
    EXIT_PATIENCE_MILLISECONDS = 5000,
    SPREAD_MICROSECONDS = 250000
};

/* Set by the first report of a death, so that the abort or exit that follows adds no other. */
static bool said_last_words;
/* The process whose run is watched, or 0. Not a flag: vfork and raw clone run no fork handlers. */
static pid_t watched;

static bool has_run(void) {
    return TPI_ACQUIRE(watched) == getpid();
}

typedef struct urgent_report {
    tpi_occasion occasion;
    long patience;
    bool is_last;
} urgent_report;

/* Last words count as said only when they are out, so a second ending waits for them. */
static void write_report(void *argument) {
    const urgent_report *report = argument;
    fenv_t environment;
    feholdexcept(&environment);
    bool has_turn = tpi_turn_take(report->patience);
    if (has_run() && !(report->is_last && tpi_run_is_dying()))
        tpi_output_report(&report->occasion);
    if (report->is_last) {
        TPI_STORE(said_last_words, true);
        tpi_liaison_leave();
        tpi_plain_tell_of_end();
    }
    if (has_turn)
        tpi_turn_end();
    fesetenv(&environment);
}

static void report_urgently(tpi_occasion occasion, long patience, bool is_last) {
    int saved = errno;
    occasion.urgent = true;
    tpi_call_with_room(write_report, &(urgent_report){occasion, patience, is_last});
    errno = saved;
}

static void report_signal(int number, bool is_last) {
    char name[TPI_SIGNAL_NAME_BYTES];
    /* These come to every rank at once, and one rank's report is enough for a log. */
    bool to_all = is_last && tpi_signal_asks_to_stop(number);
    if (to_all && tpi_place->rank != 0)
        tpi_sleep_microseconds((long)(tpi_rank_phase() * (double)SPREAD_MICROSECONDS));
    if (to_all)
        tpi_plain_await_children();
    report_urgently((tpi_occasion){.ended_by = number ? tpi_signal_name(number, name) : "abort",
                                   .silent = to_all && !tpi_place->leads},
                    PATIENCE_MILLISECONDS, is_last);
    if (is_last && !to_all)
        tpi_job_let_waiters_save();
}

bool tpi_run_is_dying(void) {
    return TPI_LOAD(said_last_words);
}

void tpi_run_survived(void) {
    TPI_STORE(said_last_words, false);
}

bool tpi_run_gave_up(void) {
    return tpi_place->failed_start && !tpi_timers_were_used();
}

/* For a signal, or for "abort" if it is 0. */
static void report_last_words(int signal_number) {
    if (has_run() && !tpi_run_is_dying())
        report_signal(signal_number, true);
}

void tp_emergency_report(int signal_number) {
    if (!signal_number || tpi_signal_is_fatal(signal_number))
        report_last_words(signal_number);
    else if (has_run())
        report_signal(signal_number, false);
}

static void flush_streams(void *unused) {
    (void)unused;
    tpi_streams_flush(true);
}

static bool owes_report(void) {
    return has_run() && (tpi_is_kept() || !tpi_run_gave_up()) && !tpi_run_is_dying();
}

/* A signal is blocked while its handler runs. */
static bool is_in_handler_of(int number) {
    sigset_t blocked;
    struct sigaction action;
    if (pthread_sigmask(SIG_BLOCK, NULL, &blocked) != 0 || sigismember(&blocked, number) != 1 ||
        sigaction(number, NULL, &action) != 0)
        return false;
    tpi_signal_disguise(number, &action);
    return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

/* Urgent, because programs exit from signal handlers. */
static void report_exit(bool flushes) {
    tpi_signals_await_death();
    if (!owes_report())
        return;
    if (is_in_handler_of(SIGTERM) || is_in_handler_of(SIGINT))
        tpi_stillness_cut_short();
    if (flushes && tpi_plain_lets_flush())
        tpi_call_with_room(flush_streams, NULL);
    report_urgently((tpi_occasion){.ended_by = "exit", .complete = true},
                    tpi_was_interrupted() ? PATIENCE_MILLISECONDS : EXIT_PATIENCE_MILLISECONDS,
                    true);
    if (tpi_is_kept())
        tpi_job_let_waiters_save();
    tpi_signals_await_death();
}

void tpi_report_bare_exit(void) {
    report_exit(false);
}

tp_status tpi_report_from_handler(bool is_final) {
    if (has_run() && !(is_final && tpi_run_is_dying()))
        report_urgently(
            (tpi_occasion){.ended_by = is_final ? "finalize" : "flush", .complete = is_final},
            PATIENCE_MILLISECONDS, is_final);
    return TP_OK;
}

static void print_status(void *unused) {
    (void)unused;
    tpi_profile profile;
    tpi_text text = {0};
    bool was_open = tpi_reserve_open(true);
    if (tpi_snapshot_status(&profile) && tpi_report_status(&profile, &text))
        tpi_error_write(text.data, text.length);
    tpi_text_release(&text);
    tpi_profile_release(&profile);
    tpi_reserve_open(was_open);
}

static void report_status(void) {
    if (TPI_ACQUIRE(watched))
        tpi_call_with_room(print_status, NULL);
    tpi_job_print_status(TPI_ACQUIRE(watched) != 0);
}

static bool has_other_ranks(void) {
    return tpi_place->ranks > 1;
}

void tpi_endings_start(void) {
    static const tpi_signal_calls calls = {report_last_words, tpi_run_survived, has_other_ranks,
                                           report_status};
    char name[TPI_SIGNAL_NAME_BYTES];
    int status = tpi_active->status_signal;
    static const tpi_exit_calls exit_calls = {owes_report, report_exit};
    tpi_exits_watch(&exit_calls);
    tpi_run_survived();
    tpi_reserve_fill();
    TPI_PUBLISH(watched, getpid());
    bool has_status = tpi_active->signals && tpi_signals_start(&calls, status);
    if (status && !has_status && tpi_place->leads)
        tpi_warn(TPI_PREFIX ".status_signal has no effect: %s %s", tpi_signal_name(status, name),
                 tpi_active->signals ? "is already handled or ignored"
                                     : "needs a handler, and " TPI_PREFIX ".signals is false");
}

void tpi_endings_follow_fork(void) {
    tpi_run_survived();
    tpi_signals_follow_fork();
    TPI_PUBLISH(watched, getpid());
}

void tpi_endings_stop(void) {
    TPI_PUBLISH(watched, 0);
    tpi_signals_stop();
}
