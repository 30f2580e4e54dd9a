#include "addons/sample/threads.h"

#include "base/compiler.h"
#include "base/hash.h"
#include "base/hush.h"
#include "base/process.h"
#include "base/signal_stack.h"
#include "base/usage.h"
#include "core/profile/function.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

enum { MOST_THREADS = 4096, SECOND = 1000000000, USER_CLOCK = 5, WHOLE_CLOCK = 6 };

/* It gives each thread a signal stack, and unmaps whichever the thread has at its end. */
extern void __asan_init(void) __attribute__((weak));

static tpi_sampled_thread threads[MOST_THREADS];
static size_t used;
static long holder;
static pid_t owner;

static bool is_on, is_paused;
static bool has_threads; /* more than one that could take a profiling timer's signal */
static int64_t period;
static unsigned clock_kind;
static int64_t unclaimed; /* the time of threads that ended before their first sample */
static const char *gap;
static pthread_key_t exit_key;
static bool has_exit_key;

/* A forked child has none of the timers, and only one of the threads. Their stacks stay, since that
 * thread may have one. */
static void follow_fork(void) {
    for (size_t i = 0; i < used; i++)
        threads[i] = (tpi_sampled_thread){0};
    if (has_exit_key)
        pthread_setspecific(exit_key, NULL);
    used = 0;
    holder = 0;
    is_on = has_threads = false;
    owner = getpid();
}

/* A handler that ends the run must not find the lock taken. */
static void lock(tpi_hush *hush) {
    tpi_hush_begin(hush);
    if (owner != getpid())
        follow_fork();
    tpi_claim(&holder, -1);
}

static void unlock(const tpi_hush *hush) {
    TPI_PUBLISH(holder, 0);
    tpi_hush_end(hush);
}

/* Whether a timer's signal is sent only on the way out of the kernel. Otherwise it comes from the
 * tick's interrupt, which may fall just before a poll goes to sleep. Then we count user time alone,
 * which grows only at ticks that fall outside the kernel. */
static bool kernel_defers_timers(void) {
    struct utsname system;
    const char *at = uname(&system) == 0 ? system.release : "0.0";
    int64_t major = tpi_next_number(&at), version = 1000 * major + tpi_next_number(&at);
#if defined(__x86_64__)
    return version >= 5010;
#elif defined(__aarch64__)
    return version >= 5016;
#else
    return version < 0;
#endif
}

static clockid_t clock_of(const tpi_sampled_thread *thread) {
    return (clockid_t)(~(unsigned)thread->id << 3 | TPI_LOAD(clock_kind));
}

static int64_t read_clock(const tpi_sampled_thread *thread) {
    struct timespec now = {0};
    syscall(SYS_clock_gettime, clock_of(thread), &now);
    return (int64_t)now.tv_sec * SECOND + now.tv_nsec;
}

static void set_timer(const tpi_sampled_thread *thread, int64_t first) {
    int64_t every = TPI_LOAD(period);
    struct itimerspec when = {{every / SECOND, every % SECOND}, {first / SECOND, first % SECOND}};
    syscall(SYS_timer_settime, thread->timer, 0, &when, NULL);
}

/* A new thread is sampled at its first tick, since it may not live for a period. */
static void arm(tpi_sampled_thread *thread, bool is_new) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = TPI_SAMPLE_SIGNAL,
                             .sigev_value.sival_ptr = thread,
                             ._sigev_un._tid = (pid_t)thread->id};
    if (syscall(SYS_timer_create, clock_of(thread), &event, &thread->timer) != 0) {
        if (read_clock(thread))
            tpi_sampling_excuse(TPI_NOT_SAMPLED ": the system refused a timer)");
        return;
    }
    thread->counted = is_new ? 0 : read_clock(thread);
    thread->planned = is_new ? 0 : thread->counted + period;
    thread->latest = (tpi_code_spot){0};
    TPI_PUBLISH(thread->has_timer, true);
    set_timer(thread, is_new ? 1 : period);
}

static void disarm(tpi_sampled_thread *thread) {
    if (__atomic_exchange_n(&thread->has_timer, false, __ATOMIC_ACQ_REL))
        syscall(SYS_timer_delete, thread->timer);
}

static void release(tpi_sampled_thread *thread) {
    disarm(thread);
    TPI_STORE(thread->id, 0);
}

static tpi_sampled_thread *record_of(long id) {
    for (size_t i = 0; i < TPI_ACQUIRE(used); i++)
        if (TPI_LOAD(threads[i].id) == id)
            return &threads[i];
    return NULL;
}

static tpi_sampled_thread *take_record(long id) {
    tpi_sampled_thread *thread = record_of(0);
    if (!thread && used == MOST_THREADS) {
        tpi_sampling_excuse(TPI_NOT_SAMPLED ": too many threads)");
        return NULL;
    }
    if (!thread) {
        thread = &threads[used];
        TPI_PUBLISH(used, used + 1);
    }
    thread->is_worker = false;
    thread->is_found = id > 0;
    TPI_STORE(thread->cost, 0);
    TPI_STORE(thread->id, id);
    return thread;
}

static bool has_room(const stack_t *stack) {
    bool fits = tpi_sample_fits(stack);
    if (!fits)
        tpi_sampling_excuse(TPI_NOT_SAMPLED ": a signal stack is too small)");
    return fits;
}

static bool caller_has_room(void) {
    stack_t stack = {0};
    syscall(SYS_sigaltstack, NULL, &stack);
    return has_room(&stack);
}

static void meet(long id, void *is_start) {
    tpi_sampled_thread *thread = record_of(id);
    bool is_new = !thread, is_caller = id == tpi_thread_id();
    if (is_new && !(thread = take_record(id)))
        return;
    thread->was_seen = true;
    if (is_new && !is_caller)
        TPI_STORE(has_threads, true);
    if ((is_new || is_start) && (!is_caller || caller_has_room()))
        arm(thread, !is_start);
}

static void search(bool is_start) {
    tpi_process_each_thread(meet, is_start ? &is_start : NULL);
    for (tpi_sampled_thread *thread = threads; thread < threads + used; thread++) {
        if (thread->id > 0 && thread->is_found && !thread->was_seen && !read_clock(thread))
            release(thread);
        thread->was_seen = false;
    }
    tpi_sample_signal_renew(has_threads);
}

/* Its last stretch goes where its latest sample went, or else to the next new thread's first. */
static void leave(void *record) {
    tpi_sampled_thread *thread = record;
    tpi_hush hush;
    lock(&hush);
    if (thread->id == tpi_thread_id()) {
        bool had_timer = TPI_LOAD(thread->has_timer);
        disarm(thread);
        int64_t rest = had_timer && !TPI_LOAD(is_paused) ? read_clock(thread) - thread->counted : 0;
        if (rest > 0 && thread->latest.path)
            tpi_counts_add(thread->latest, true, rest);
        else if (rest > 0)
            __atomic_fetch_add(&unclaimed, rest, __ATOMIC_RELAXED);
        tpi_signal_stack_remove(thread->stack);
        release(thread);
    }
    unlock(&hush);
}

void tpi_sampling_start(int64_t period_nanoseconds, tpi_sample_handler *handler) {
    tpi_hush hush;
    lock(&hush);
    has_exit_key = has_exit_key || pthread_key_create(&exit_key, leave) == 0;
    TPI_STORE(period, period_nanoseconds);
    static void *main_stack;
    if (tpi_thread_id() == getpid() && !__asan_init)
        tpi_signal_stack_install(&main_stack);
    TPI_STORE(clock_kind, kernel_defers_timers() ? WHOLE_CLOCK : USER_CLOCK);
    tpi_sampling_excuse(clock_kind == USER_CLOCK ? TPI_NOT_SAMPLED ": in the kernel)" : NULL);
    tpi_sampling_follow(false, true);
    if (tpi_sample_signal_take(handler)) {
        TPI_PUBLISH(is_on, true);
        search(true);
    }
    unlock(&hush);
}

void tpi_sampling_stop(void) {
    tpi_hush hush;
    lock(&hush);
    TPI_PUBLISH(is_on, false);
    for (tpi_sampled_thread *thread = threads; thread < threads + used; thread++)
        (thread->is_found ? release : disarm)(thread);
    tpi_sample_signal_give_back();
    unlock(&hush);
}

bool tpi_sampling_is_on(void) {
    return TPI_ACQUIRE(is_on);
}

void tpi_sampling_follow(bool paused, bool forget) {
    TPI_STORE(is_paused, paused);
    for (size_t i = 0; forget && i < TPI_ACQUIRE(used); i++)
        TPI_STORE(threads[i].cost, 0);
    if (forget)
        TPI_STORE(unclaimed, 0);
}

void tpi_sampling_search(void) {
    tpi_hush hush;
    lock(&hush);
    if (is_on)
        search(false);
    unlock(&hush);
}

tpi_sampled_thread *tpi_sampling_expect(void) {
    tpi_hush hush;
    lock(&hush);
    tpi_sampled_thread *thread = is_on && has_exit_key ? take_record(-1) : NULL;
    unlock(&hush);
    return thread;
}

void tpi_sampling_cancel(tpi_sampled_thread *thread) {
    tpi_hush hush;
    lock(&hush);
    release(thread);
    if (is_on)
        tpi_sample_signal_renew(has_threads);
    unlock(&hush);
}

/* On a stack of its own, a sample needs nothing of a small stack or a fibre's. */
void tpi_sampling_enter(tpi_sampled_thread *thread) {
    long id = tpi_thread_id();
    tpi_hush hush;
    if (!__asan_init)
        tpi_signal_stack_install(&thread->stack);
    pthread_setspecific(exit_key, thread);
    lock(&hush);
    tpi_sampled_thread *found = record_of(id);
    if (found)
        release(found);
    TPI_STORE(thread->id, id);
    if (!sigismember(&hush.before, SIGPROF) || !sigismember(&hush.before, SIGVTALRM))
        TPI_STORE(has_threads, true);
    if (is_on) {
        tpi_sample_signal_renew(has_threads);
        arm(thread, true);
    }
    unlock(&hush);
}

tpi_sampled_thread *tpi_sampled_thread_of(const siginfo_t *info) {
    tpi_sampled_thread *thread = info->si_value.sival_ptr;
    bool is_ours = info->si_code == SI_TIMER &&
                   (uintptr_t)thread - (uintptr_t)threads < sizeof threads &&
                   TPI_ACQUIRE(thread->has_timer) && thread->timer == info->si_timerid;
    return is_ours ? thread : NULL;
}

/* At a fixed period, a loop of just that length would always be met at the same point. */
static void plan_next(tpi_sampled_thread *thread, int64_t now) {
    uint64_t luck = tpi_hash_word(tpi_hash_word((uint64_t)now));
    thread->planned =
        TPI_MAX(thread->planned, now - period) + period / 2 + (int64_t)(luck % (uint64_t)period);
    set_timer(thread, TPI_MAX(thread->planned - now, period / 4));
}

int64_t tpi_sampling_due(tpi_sampled_thread *thread) {
    int64_t now = read_clock(thread), due = TPI_MAX(now - thread->counted, 0);
    bool is_first = !thread->counted;
    thread->counted += due;
    plan_next(thread, now);
    if (TPI_LOAD(is_paused))
        return 0;
    return due + (is_first ? __atomic_exchange_n(&unclaimed, 0, __ATOMIC_RELAXED) : 0);
}

void tpi_sampling_mind_stack(const stack_t *stack) {
    tpi_sampled_thread *thread =
        tpi_sampling_is_on() && !has_room(stack) ? record_of(tpi_thread_id()) : NULL;
    if (thread)
        disarm(thread);
}

/* Among threads, the program's handler may run on top of ours (see signal.c), and would take ours
 * for the place of its sample. */
bool tpi_sampling_gives_way(tpi_sampled_thread *thread) {
    for (int which = ITIMER_VIRTUAL; TPI_LOAD(has_threads) && which <= ITIMER_PROF; which++) {
        struct itimerval theirs = {0};
        syscall(SYS_getitimer, which, &theirs);
        if (timerisset(&theirs.it_interval)) {
            tpi_sampling_excuse(TPI_NOT_SAMPLED ": the program samples itself)");
            disarm(thread);
            return true;
        }
    }
    return false;
}

void tpi_sampling_excuse(const char *row) {
    TPI_STORE(gap, row);
}

const char *tpi_sampling_gap(void) {
    const char *row = TPI_LOAD(gap);
    return row ? row : TPI_NOT_SAMPLED ")";
}

double tpi_sampling_slack_seconds(void) {
    enum { LONGEST_TICK = SECOND / 100 };
    int64_t timers = 0;
    for (size_t i = 0; i < TPI_ACQUIRE(used); i++)
        timers += TPI_LOAD(threads[i].has_timer);
    return 1e-9 * (double)((timers + 1) * (period + LONGEST_TICK));
}
