/* The report of a run that ends without tp_finalize. */
#include "base/file.h"
#include "base/lock.h"
#include "base/signal_name.h"
#include "base/signal_stack.h"
#include "core/run/run.h"
#include "tinyprof/run.h"

#include <errno.h>
#include <fenv.h>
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

/* vfork and raw clone run no fork handlers, hence the pid. */
static bool has_run(void) {
    return TPI_ACQUIRE(tpi_run.measuring) && tpi_run.pid == getpid();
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
    tpi_turn turn = tpi_turn_take(report->patience);
    if (has_run() && !(report->is_last && tpi_run_is_dying()))
        tpi_output_report(&report->occasion);
    if (report->is_last)
        TPI_STORE(said_last_words, true);
    if (turn == TPI_TURN_TAKEN)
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
    bool to_all = tpi_signal_asks_to_stop(number);
    if (to_all && tpi_run.rank != 0)
        tpi_sleep_microseconds((long)(tpi_rank_phase() * SPREAD_MICROSECONDS));
    report_urgently((tpi_occasion){.ended_by = number ? tpi_signal_name(number, name) : "abort",
                                   .silent = to_all && tpi_run.rank != 0},
                    PATIENCE_MILLISECONDS, is_last);
}

bool tpi_run_is_dying(void) {
    return TPI_LOAD(said_last_words);
}

void tpi_run_survived(void) {
    TPI_STORE(said_last_words, false);
}

void tpi_report_last_words(int signal_number) {
    if (has_run() && !tpi_run_is_dying())
        report_signal(signal_number, true);
}

void tp_emergency_report(int signal_number) {
    if (!signal_number || tpi_signal_is_fatal(signal_number))
        tpi_report_last_words(signal_number);
    else if (has_run())
        report_signal(signal_number, false);
}

/* The last destructor, since an exit handler or a static object may yet call tp_finalize.
 * Urgent, because programs call exit from signal handlers. */
__attribute__((destructor(101))) static void report_at_exit(void) {
    tpi_signals_await_death();
    if (!has_run() || tpi_run_gave_up() || tpi_run_is_dying())
        return;
    tpi_stream_flush(stdout);
    report_urgently((tpi_occasion){.ended_by = "exit", .complete = true},
                    EXIT_PATIENCE_MILLISECONDS, true);
    tpi_signals_await_death();
}
