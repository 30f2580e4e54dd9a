#include "core/run/checkpoint.h"

#include "base/clock.h"
#include "base/process.h"
#include "core/run/ending.h"
#include "core/run/job.h"
#include "core/run/output.h"
#include "core/run/plain.h"
#include "core/run/turn.h"
#include "core/settings/active.h"
#include "core/signals/signals.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#define LONGEST_PERIOD 1e8
#define SHORTEST_PERIOD 1e-3
enum { SECOND = 1000000000, RETRY = SECOND / 100 };

static pthread_t thread;
static pid_t thread_owner; /* the process that has the thread, or 0 */
static sem_t stop;
static int64_t period, due; /* nanoseconds */

/* Gives false if told to stop. */
static bool wait_for(int64_t nanoseconds) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    nanoseconds += until.tv_nsec;
    until.tv_sec += nanoseconds / SECOND;
    until.tv_nsec = nanoseconds % SECOND;
    return sem_timedwait(&stop, &until) != 0;
}

/* It only tries the turn, since tp_finalize holds that while it waits for us. And it looks up each
 * second, so as not to keep the process alive once the program's own threads have ended. */
static void *save_checkpoints(void *unused) {
    for (;;) {
        int64_t left = due - tpi_monotonic_nanoseconds();
        if (left <= 0 && tpi_turn_take(0)) {
            if (!tpi_run_is_dying() && !tpi_signals_death_is_near())
                tpi_output_report(&(tpi_occasion){.ended_by = "checkpoint", .silent = true});
            tpi_turn_end();
            left = period;
            due = tpi_monotonic_nanoseconds() + period;
        }
        if (!wait_for(left > 0 ? TPI_MIN(left, SECOND) : RETRY) || tpi_thread_is_last())
            return unused;
    }
}

void tpi_checkpoints_start(void) {
    if (tpi_active->checkpoint_seconds <= 0)
        return;
    if (!*tpi_active->profile_file) {
        if (tpi_place->leads)
            tpi_warn(TPI_PREFIX ".checkpoint_seconds has no effect without " TPI_PREFIX
                                ".profile_file");
        return;
    }
    double seconds = TPI_MIN(tpi_active->checkpoint_seconds, LONGEST_PERIOD) / tpi_plain_haste();
    period = (int64_t)(TPI_MAX(seconds, SHORTEST_PERIOD) * (double)SECOND);
    due = tpi_monotonic_nanoseconds() + (int64_t)((double)period * (1 - tpi_rank_phase()));
    /* The thread inherits this mask, so it never takes a signal that is meant for the program. */
    sigset_t all, before;
    sigfillset(&all);
    sem_init(&stop, 0, 0);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&thread, NULL, save_checkpoints, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    thread_owner = error ? 0 : getpid();
    if (error)
        tpi_warn("no checkpoints will be saved: cannot start a thread: %s", tpi_errno_text(error));
}

void tpi_checkpoints_stop(void) {
    if (thread_owner == getpid()) {
        sem_post(&stop);
        pthread_join(thread, NULL);
    }
    thread_owner = 0;
}
