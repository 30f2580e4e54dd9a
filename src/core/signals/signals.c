#include "core/signals/signals.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/process.h"
#include "tinyprof/run.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The report gets DEADLINE. Launchers kill the other ranks as soon as one is gone, so a rank that
 * was told to stop stays for LINGER. */
enum { DEADLINE_MILLISECONDS = 1600, LINGER_MILLISECONDS = 900 };

static const int fatal_signals[] = {SIGTERM, SIGINT, SIGXCPU, SIGABRT,
                                    SIGSEGV, SIGBUS, SIGFPE,  SIGILL};

static struct {
    bool taken;
    struct sigaction before;
} slots[NSIG];

static const tpi_signal_calls *calls;
static pid_t owner; /* the process that last installed the handlers */
static bool started;
static int status_number; /* or 0 */

static long reporter; /* the id of the thread that is reporting a fatal signal, or 0 */
static int first_signal;
static TPI_THREAD_LOCAL unsigned chaining; /* bit per signal whose previous handler is running */

bool tpi_signal_is_fatal(int number) {
    for (size_t i = 0; i < TPI_COUNT(fatal_signals); i++)
        if (fatal_signals[i] == number)
            return true;
    return false;
}

bool tpi_signal_asks_to_stop(int number) {
    return number == SIGTERM || number == SIGINT || number == SIGXCPU;
}

static bool is_fault(int number, const siginfo_t *info) {
    return info->si_code > 0 && !tpi_signal_asks_to_stop(number);
}

/* Blocks the signal and queues it with its original details. It then kills as the handler
 * returns, so that the core dump shows the place of the fault. */
static void die_on_return(int number, siginfo_t *info) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    pthread_sigmask(SIG_BLOCK, &one, NULL);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (!info || syscall(SYS_rt_tgsigqueueinfo, getpid(), tpi_thread_id(), number, info) != 0)
        raise(number);
}

static void die_now(int number) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    die_on_return(number, NULL);
    pthread_sigmask(SIG_UNBLOCK, &one, NULL);
}

/* Sends the signal again at the deadline, in case the report hangs on a full pipe or a dead file
 * system. Raw calls, because older versions of glibc allocate in timer_create. */
static int start_watchdog(int number) {
    struct sigevent event = {
        .sigev_notify = SIGEV_SIGNAL, .sigev_signo = number, .sigev_value.sival_ptr = &reporter};
    struct itimerspec when = {
        .it_value = {DEADLINE_MILLISECONDS / 1000, DEADLINE_MILLISECONDS % 1000 * 1000000L}};
    int timer = -1;
    if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) != 0)
        return -1;
    syscall(SYS_timer_settime, timer, 0, &when, NULL);
    return timer;
}

static bool is_watchdog(const siginfo_t *info) {
    return info && info->si_code == SI_TIMER && info->si_value.sival_ptr == &reporter;
}

static void linger(int number, int64_t since) {
    if (!calls->has_other_ranks() || owner != getpid() || (number != SIGTERM && number != SIGINT))
        return;
    while (tpi_monotonic_nanoseconds() - since < LINGER_MILLISECONDS * 1000000L)
        tpi_sleep_microseconds(10000);
}

static bool has_handler(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* As the kernel would have called it. */
static void call_previous(int number, siginfo_t *info, void *context) {
    struct sigaction before = slots[number].before;
    if (!(before.sa_flags & SA_NODEFER))
        sigaddset(&before.sa_mask, number);
    if ((unsigned)before.sa_flags & SA_RESETHAND)
        slots[number].before = (struct sigaction){.sa_handler = SIG_DFL};
    pthread_sigmask(SIG_BLOCK, &before.sa_mask, NULL);
    if (before.sa_flags & SA_SIGINFO)
        before.sa_sigaction(number, info, context);
    else
        before.sa_handler(number);
}

void tpi_signals_await_death(void) {
    while (owner == getpid() && TPI_LOAD(reporter) && TPI_LOAD(reporter) != tpi_thread_id())
        tpi_sleep_microseconds(1000);
}

static void on_fatal(int number, siginfo_t *info, void *context);

/* A handler that was installed after ours may call ours as "the previous one", expecting nothing
 * of what was once the default. Then the decision to die is not ours. */
static bool is_installed(int number) {
    struct sigaction present;
    return sigaction(number, NULL, &present) != 0 || !has_handler(&present) ||
           present.sa_sigaction == on_fatal;
}

static void stand_down(int watchdog) {
    syscall(SYS_timer_delete, watchdog);
    TPI_PUBLISH(reporter, 0);
}

static void report_and_end(int number, siginfo_t *info, void *context) {
    int64_t since = tpi_monotonic_nanoseconds();
    TPI_STORE(first_signal, number);
    int watchdog = start_watchdog(number);
    calls->last_words(number);
    /* The previous handler may itself lead back here, if it was installed over ours. */
    if (has_handler(&slots[number].before) && !(chaining >> number & 1)) {
        stand_down(watchdog);
        chaining |= 1U << number;
        call_previous(number, info, context);
        chaining &= ~(1U << number);
        /* A handler that returns from a request to stop has let the run go on. */
        if (tpi_signal_asks_to_stop(number))
            calls->survived();
    } else if (getpid() == 1 && !(info && is_fault(number, info))) {
        /* Only a fault can kill the first process of a container. abort goes on to cause one. */
        if (number != SIGABRT)
            calls->survived();
        stand_down(watchdog);
    } else {
        linger(number, since);
        die_on_return(number, info);
    }
}

static void on_fatal(int number, siginfo_t *info, void *context) {
    int saved = errno;
    bool is_request = !info || !is_fault(number, info);
    if (is_watchdog(info)) {
        die_now(number);
    } else if (is_request && (!is_installed(number) || chaining >> number & 1)) {
        calls->last_words(number);
    } else if (tpi_claim(&reporter, -1)) {
        /* Other threads that get a fatal signal wait above, and cannot end the process early. */
        report_and_end(number, info, context);
    } else if (!is_request) {
        die_now(TPI_LOAD(first_signal)); /* the report itself has crashed */
    }
    errno = saved;
}

static void on_status(int number, siginfo_t *info, void *context) {
    (void)number, (void)info, (void)context;
    int saved = errno;
    calls->status();
    errno = saved;
}

static bool is_ours(const struct sigaction *action) {
    return action->sa_sigaction == on_fatal || action->sa_sigaction == on_status;
}

/* An ignored signal stays ignored. The fatal handler defers nothing, so that the watchdog can
 * interrupt it. */
static bool take(int number, void (*handler)(int, siginfo_t *, void *), bool over_others) {
    struct sigaction before, ours = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    if (sigaction(number, NULL, &before) != 0 || is_ours(&before) ||
        !(before.sa_handler == SIG_DFL || (over_others && has_handler(&before))))
        return false;
    ours.sa_flags |= handler == on_fatal ? SA_NODEFER : 0;
    ours.sa_flags |= has_handler(&before) ? before.sa_flags & SA_RESTART : SA_RESTART;
    slots[number].before = before;
    slots[number].taken = true;
    return sigaction(number, &ours, NULL) == 0;
}

void tpi_signal_retake(int number, bool chain) {
    if (TPI_ACQUIRE(started))
        take(number, on_fatal, chain);
}

static void take_fatal_signals(bool chain) {
    for (size_t i = 0; i < TPI_COUNT(fatal_signals); i++)
        tpi_signal_retake(fatal_signals[i], chain);
}

static void give_back(int number) {
    struct sigaction present;
    if (slots[number].taken && sigaction(number, NULL, &present) == 0 && is_ours(&present))
        sigaction(number, &slots[number].before, NULL);
}

/* The last run may have kept its own. */
static bool take_status(int number) {
    struct sigaction present;
    if (status_number != number)
        give_back(status_number);
    bool kept = sigaction(number, NULL, &present) == 0 && present.sa_sigaction == on_status;
    status_number = number && (kept || take(number, on_status, false)) ? number : 0;
    return status_number;
}

bool tpi_signals_start(const tpi_signal_calls *to_call, int status_signal) {
    calls = to_call;
    owner = getpid();
    TPI_PUBLISH(started, true);
    bool has_status = take_status(status_signal);
    take_fatal_signals(false);
    return has_status;
}

void tp_chain_signals(void) {
    take_fatal_signals(true);
}

void tpi_signal_yield(int number) {
    if (!has_handler(&slots[number].before))
        give_back(number);
}

void tpi_signals_stop(void) {
    TPI_STORE(started, false);
    /* A launcher sends the status signal to every rank, also to one that is done. */
    bool keeps_status = status_number && owner == getpid() && calls->has_other_ranks();
    for (int number = 1; number < NSIG; number++) {
        if (keeps_status && number == status_number)
            continue;
        give_back(number);
        slots[number].taken = false;
    }
    if (owner != getpid())
        TPI_STORE(reporter, 0);
}
