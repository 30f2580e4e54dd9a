#include "base/watcher.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/meter.h"
#include "base/process.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SECOND = 1000000000, SLICE_NANOSECONDS = 100000 };

static struct {
    int64_t (*task)(void);
    int64_t due; /* the thread's own, once it sees the task */
} watches[TPI_WATCHES];

static pthread_t thread;
static pid_t owner; /* the process that has the thread, or 0 */
static pid_t changer;
static long thread_id;
static sem_t news;
static bool must_end;

static void sleep_until(int64_t due) {
    struct timespec until;
    int64_t nanoseconds = due - tpi_monotonic_nanoseconds();
    clock_gettime(CLOCK_REALTIME, &until);
    nanoseconds = TPI_MAX(nanoseconds, 0) + until.tv_nsec;
    until.tv_sec += nanoseconds / SECOND;
    until.tv_nsec = nanoseconds % SECOND;
    sem_timedwait(&news, &until);
}

/* Gives when the next is due, or `latest`. */
static int64_t run_due_tasks(int64_t latest) {
    for (int i = 0; i < TPI_WATCHES; i++) {
        int64_t (*task)(void) = TPI_ACQUIRE(watches[i].task);
        if (!task)
            continue;
        if (watches[i].due <= tpi_monotonic_nanoseconds()) {
            int64_t pause = task();
            watches[i].due = tpi_monotonic_nanoseconds() + pause;
        }
        latest = TPI_MIN(latest, watches[i].due);
    }
    return latest;
}

/* On the program's core, a watcher that waits for its turn wakes when the program blocks, and so
 * sees too much of that. A batch thread never goes first, and since Linux 6.12 a short slice does.
 * Neither gives it a larger share. */
static void ask_to_wake_promptly(void) {
    struct { /* the kernel's sched_attr */
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice, deadline, period;
    } own = {0};
    if (syscall(SYS_sched_getattr, 0, &own, sizeof own, 0) != 0 ||
        (own.policy != SCHED_OTHER && own.policy != SCHED_BATCH))
        return;
    own.policy = SCHED_OTHER;
    own.slice = SLICE_NANOSECONDS;
    syscall(SYS_sched_setattr, 0, &own, 0);
}

/* It looks up each second, to see whether the program's own threads have all ended. */
static void *watch_over(void *unused) {
    int64_t charged = 0;
    TPI_STORE(thread_id, tpi_thread_id());
    prctl(PR_SET_NAME, TPI_WATCHER_NAME);
    ask_to_wake_promptly();
    do {
        int64_t look = tpi_monotonic_nanoseconds() + SECOND;
        while (tpi_monotonic_nanoseconds() < look) {
            int64_t due = run_due_tasks(look), used = tpi_thread_cpu_nanoseconds();
            tpi_meter_charge_watcher(used - charged);
            charged = used;
            sleep_until(due);
            if (TPI_ACQUIRE(must_end))
                return unused;
        }
    } while (!tpi_thread_is_last());
    return unused;
}

/* The thread inherits the mask, so it never takes a signal that is meant for the program. */
static int start_thread(void) {
    sigset_t all, before;
    sigfillset(&all);
    sem_init(&news, 0, 0);
    TPI_STORE(must_end, false);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&thread, NULL, watch_over, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    owner = error ? 0 : getpid();
    return error;
}

/* The lock is a process's id, so that a child does not wait for a thread of its parent's. */
static void begin_change(void) {
    pid_t self = getpid();
    while (__atomic_exchange_n(&changer, self, __ATOMIC_ACQUIRE) == self)
        tpi_sleep_microseconds(100);
    if (owner != self) {
        memset(watches, 0, sizeof watches);
        owner = 0;
    }
}

int tpi_watcher_add(tpi_watch watch, int64_t (*task)(void), int64_t nanoseconds) {
    begin_change();
    watches[watch].due = tpi_monotonic_nanoseconds() + nanoseconds;
    TPI_PUBLISH(watches[watch].task, task);
    int error = owner ? sem_post(&news) : start_thread();
    if (!owner)
        watches[watch].task = NULL;
    TPI_PUBLISH(changer, 0);
    return error;
}

void tpi_watcher_remove(tpi_watch watch) {
    begin_change();
    if (watches[watch].task) {
        TPI_PUBLISH(must_end, true);
        sem_post(&news);
        pthread_join(thread, NULL);
        TPI_STORE(thread_id, 0);
        watches[watch].task = NULL;
        owner = 0;
        for (int i = 0; i < TPI_WATCHES && !owner; i++)
            if (watches[i].task)
                start_thread();
    }
    TPI_PUBLISH(changer, 0);
}

long tpi_watcher_id(void) {
    return TPI_LOAD(thread_id);
}
