#include "core/run/checkpoint.h"

#include "base/clock.h"
#include "base/process.h"
#include "core/run/ending.h"
#include "core/run/job.h"
#include "core/run/output.h"
#include "core/run/turn.h"
#include "core/settings/active.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#define LONGEST_PERIOD 1e8
#define SHORTEST_PERIOD 1e-3

static pthread_t thread;
static pid_t thread_owner; /* the process that has the thread, or 0 */
static sem_t stop;

/* Gives false if told to stop. */
static bool wait_for(double seconds) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    int64_t nanoseconds = until.tv_nsec + (int64_t)(seconds * 1e9);
    until.tv_sec += nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    return sem_timedwait(&stop, &until) != 0;
}

/* Also gives false once the program's own threads have ended: we must not keep the process alive.
 */
static bool wait_in_company(double seconds) {
    int64_t until = tpi_monotonic_nanoseconds() + (int64_t)(seconds * 1e9);
    for (int64_t left; (left = until - tpi_monotonic_nanoseconds()) > 0;)
        if (!wait_for(TPI_MIN(1e-9 * (double)left, 1)) || tpi_thread_is_last())
            return false;
    return wait_for(0);
}

/* Never waits for the turn without looking up: tp_finalize holds it while it waits for us. */
static bool take_turn(void) {
    while (!tpi_turn_take(0))
        if (!wait_for(0.01))
            return false;
    return true;
}

static void *save_checkpoints(void *unused) {
    if (!take_turn())
        return unused;
    double period = TPI_MIN(tpi_active->checkpoint_seconds, LONGEST_PERIOD);
    period = TPI_MAX(period, SHORTEST_PERIOD);
    double wait = period * (1 - tpi_rank_phase());
    tpi_turn_end();
    for (; wait_in_company(wait) && take_turn(); tpi_turn_end()) {
        if (!tpi_run_is_dying())
            tpi_output_report(&(tpi_occasion){.ended_by = "checkpoint", .silent = true});
        wait = period;
    }
    return unused;
}

void tpi_checkpoints_start(void) {
    if (tpi_active->checkpoint_seconds <= 0)
        return;
    if (!*tpi_active->profile_file) {
        if (tpi_place->rank == 0)
            tpi_warn(TPI_PREFIX ".checkpoint_seconds has no effect without " TPI_PREFIX
                                ".profile_file");
        return;
    }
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
