#include "core/signals/signals.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/process.h"
#include "base/progress.h"
#include "tinyprof/run.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

/* A report is given up when it has made no progress for STALL. Launchers kill the other ranks as
 * soon as one is gone, so a rank that was told to stop stays for LINGER. */
enum { STALL_MILLISECONDS = 1600, LINGER_MILLISECONDS = 900 };

static const int fatal_signals[] = {SIGTERM, SIGINT, SIGXCPU, SIGABRT,
                                    SIGSEGV, SIGBUS, SIGFPE,  SIGILL};
/* Programs have their own uses for these. So they are never chained, and we act on one only where
 * it would have killed. */
static const int spare_signals[] = {SIGHUP, SIGQUIT, SIGPIPE, SIGUSR1, SIGUSR2, SIGALRM};

static struct {
    bool taken;
    bool on_request; /* the program asked for the chain, and may see it */
    struct sigaction before;
} slots[NSIG];

static tpi_sigaction set_action = sigaction;
static bool hidden;
static const tpi_signal_calls *calls;
static pid_t owner; /* the process that last installed the handlers */
static bool started;
static int status_number; /* or 0 */

static long reporter; /* the id of the thread that is reporting a fatal signal, or 0 */
static int first_signal, watchdog;
static TPI_THREAD_LOCAL unsigned chaining; /* bit per signal whose previous handler is running */

static bool is_among(int number, const int *numbers, size_t count) {
    while (count && numbers[count - 1] != number)
        count--;
    return count != 0;
}

bool tpi_signal_is_fatal(int number) {
    return is_among(number, fatal_signals, TPI_COUNT(fatal_signals));
}

static bool is_spare(int number) {
    return is_among(number, spare_signals, TPI_COUNT(spare_signals));
}

bool tpi_signal_asks_to_stop(int number) {
    return number == SIGTERM || number == SIGINT || number == SIGXCPU ||
           (is_spare(number) && number != SIGPIPE);
}

static bool is_fault(int number, const siginfo_t *info) {
    return info && !tpi_signal_asks_to_stop(number) && number != SIGPIPE && info->si_code > 0;
}

static void mask_one(int how, int number) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    pthread_sigmask(how, &one, NULL);
}

/* Blocks the signal and queues it with its original details. It then kills as the handler
 * returns, so that the core dump shows the place of the fault. */
static void die_on_return(int number, siginfo_t *info) {
    mask_one(SIG_BLOCK, number);
    set_action(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (!info || syscall(SYS_rt_tgsigqueueinfo, getpid(), tpi_thread_id(), number, info) != 0)
        syscall(SYS_tgkill, getpid(), tpi_thread_id(), number);
}

static void die_now(int number) {
    die_on_return(number, NULL);
    mask_one(SIG_UNBLOCK, number);
}

static void on_fatal(int number, siginfo_t *info, void *context);

static struct sigaction action_of(int number) {
    struct sigaction present = {.sa_handler = SIG_DFL};
    set_action(number, NULL, &present);
    return present;
}

static bool comes_with_details(int number) {
    struct sigaction present = action_of(number);
    return present.sa_sigaction == on_fatal && present.sa_flags & SA_SIGINFO;
}

static void postpone_watchdog(void) {
    int saved = errno;
    struct itimerspec when = {
        .it_value = {STALL_MILLISECONDS / 1000, STALL_MILLISECONDS % 1000 * 1000000L}};
    syscall(SYS_timer_settime, watchdog, 0, &when, NULL);
    errno = saved;
}

/* Sends us a signal if the report stalls on a full pipe or a dead file system. That cannot be
 * SIGPIPE, which a write blocks. Raw calls: older versions of glibc allocate in timer_create. */
static void start_watchdog(int number) {
    for (size_t i = 0; i < TPI_COUNT(fatal_signals); i++)
        if (number == SIGPIPE || !comes_with_details(number))
            number = comes_with_details(fatal_signals[i]) ? fatal_signals[i] : number;
    struct sigevent event = {
        .sigev_notify = SIGEV_SIGNAL, .sigev_signo = number, .sigev_value.sival_ptr = &reporter};
    if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &watchdog) != 0)
        watchdog = -1;
    mask_one(SIG_UNBLOCK, number);
    postpone_watchdog();
}

static bool is_watchdog(const siginfo_t *info) {
    return info && info->si_code == SI_TIMER && info->si_value.sival_ptr == &reporter;
}

static void linger(int number, int64_t since) {
    if (!calls->has_other_ranks() || owner != getpid() || !tpi_signal_asks_to_stop(number) ||
        number == SIGXCPU)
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

bool tpi_signals_death_is_near(void) {
    long thread = TPI_LOAD(reporter);
    return thread && owner == getpid() && thread != tpi_thread_id();
}

void tpi_signals_await_death(void) {
    while (tpi_signals_death_is_near())
        tpi_sleep_microseconds(1000);
}

/* A handler that was installed after ours may call ours as "the previous one", expecting nothing
 * of what was once the default. Then the decision to die is not ours. */
static bool is_called_by_another(int number) {
    struct sigaction present = action_of(number);
    if (present.sa_sigaction == on_fatal)
        return false;
    /* A handler that runs once has been reset by now. */
    return has_handler(&present) || (is_spare(number) && TPI_LOAD(started));
}

static void stand_down(void) {
    syscall(SYS_timer_delete, watchdog);
    TPI_PUBLISH(reporter, 0);
}

static void report_and_end(int number, siginfo_t *info, void *context) {
    int64_t since = tpi_monotonic_nanoseconds();
    TPI_STORE(first_signal, number);
    start_watchdog(number);
    tpi_on_progress = postpone_watchdog;
    calls->last_words(number);
    tpi_on_progress = NULL;
    /* The previous handler may itself lead back here, if it was installed over ours. */
    if (has_handler(&slots[number].before) && !(chaining >> number & 1)) {
        stand_down();
        chaining |= 1U << number;
        call_previous(number, info, context);
        chaining &= ~(1U << number);
        /* A handler that returns from a request to stop has let the run go on. */
        if (tpi_signal_asks_to_stop(number))
            calls->survived();
    } else if (getpid() == 1 && !is_fault(number, info)) {
        /* Only a fault can kill the first process of a container. abort goes on to cause one. */
        if (number != SIGABRT)
            calls->survived();
        stand_down();
    } else {
        linger(number, since);
        /* Otherwise a return to sigsuspend or ppoll would block it again. */
        if (context && comes_with_details(number))
            sigdelset(&((ucontext_t *)context)->uc_sigmask, number);
        die_on_return(number, info);
    }
}

static void on_fatal(int number, siginfo_t *info, void *context) {
    int saved = errno;
    /* A caller that takes us for a plain handler passes nothing in these. */
    if ((is_spare(number) || tpi_signal_asks_to_stop(number)) && !comes_with_details(number))
        info = context = NULL;
    bool is_request = !is_fault(number, info);
    if (is_watchdog(info)) {
        die_now(TPI_LOAD(first_signal));
    } else if (is_request && (is_called_by_another(number) || chaining >> number & 1)) {
        if (!is_spare(number))
            calls->last_words(number);
    } else if (owner != getpid() && !has_handler(&slots[number].before)) {
        die_on_return(number, info); /* after vfork, our memory is the parent's */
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
    if (set_action(number, NULL, &before) != 0 || is_ours(&before) ||
        !(before.sa_handler == SIG_DFL || (over_others && has_handler(&before))))
        return false;
    ours.sa_flags |= handler == on_fatal ? SA_NODEFER : 0;
    ours.sa_flags |= has_handler(&before) ? before.sa_flags & SA_RESTART : SA_RESTART;
    slots[number].before = before;
    slots[number].taken = true;
    slots[number].on_request = false;
    struct sigaction replaced;
    if (set_action(number, &ours, &replaced) != 0)
        return false;
    if (replaced.sa_handler == before.sa_handler || is_ours(&replaced))
        return true;
    set_action(number, &replaced, NULL); /* another thread has just set it */
    return false;
}

void tpi_signal_retake(int number, bool chain) {
    if (TPI_ACQUIRE(started))
        take(number, on_fatal, chain);
}

static void take_fatal_signals(bool chain) {
    for (size_t i = 0; i < TPI_COUNT(fatal_signals) && TPI_ACQUIRE(started); i++)
        if (take(fatal_signals[i], on_fatal, chain))
            slots[fatal_signals[i]].on_request = has_handler(&slots[fatal_signals[i]].before);
}

static void give_back(int number) {
    struct sigaction present;
    if (slots[number].taken && set_action(number, NULL, &present) == 0 && is_ours(&present))
        set_action(number, &slots[number].before, NULL);
}

/* The last run may have kept its own. */
static bool take_status(int number) {
    struct sigaction present;
    if (status_number != number)
        give_back(status_number);
    bool kept = set_action(number, NULL, &present) == 0 && present.sa_sigaction == on_status;
    status_number = number && (kept || take(number, on_status, false)) ? number : 0;
    return status_number;
}

/* Python reads the handlers as it starts. If it found ours, a script that saves a handler and puts
 * it back would fail. Many programs link it and never start it, so ours go at its first audit
 * event, which comes earlier than that. */
extern int Py_IsInitialized(void) __attribute__((weak));
extern int PySys_AddAuditHook(int (*hook)(const char *, void *, void *), void *user)
    __attribute__((weak));

static bool python_may_start;

static int on_python_event(const char *event, void *arguments, void *user) {
    (void)event, (void)arguments, (void)user;
    for (size_t i = 0; python_may_start && i < TPI_COUNT(spare_signals); i++)
        if (spare_signals[i] != status_number)
            give_back(spare_signals[i]);
    python_may_start = false;
    return 0;
}

static bool can_make_way_for_python(void) {
    if (hidden || !Py_IsInitialized || Py_IsInitialized() || python_may_start)
        return true;
    return python_may_start = PySys_AddAuditHook && PySys_AddAuditHook(on_python_event, NULL) == 0;
}

static void take_spare_signals(void) {
    /* The first process of a container is not killed by them. */
    if (getpid() == 1 || !can_make_way_for_python())
        return;
    for (size_t i = 0; i < TPI_COUNT(spare_signals); i++)
        take(spare_signals[i], on_fatal, false);
}

bool tpi_signals_start(const tpi_signal_calls *to_call, int status_signal) {
    calls = to_call;
    owner = getpid();
    TPI_PUBLISH(started, true);
    bool has_status = take_status(status_signal);
    take_fatal_signals(false);
    take_spare_signals();
    return has_status;
}

void tp_chain_signals(void) {
    take_fatal_signals(true);
}

void tpi_signal_yield(int number) {
    if (!has_handler(&slots[number].before))
        give_back(number);
}

void tpi_signals_hide(tpi_sigaction real) {
    set_action = real;
    hidden = true;
}

void tpi_signal_disguise(int number, struct sigaction *seen) {
    if (is_ours(seen) && !slots[number].on_request)
        *seen = slots[number].before;
}

/* Not once a death has been reported: a chained handler then puts the default back to die by it. */
void tpi_signal_stand_in(int number) {
    bool is_status = number && number == status_number;
    if ((is_status || tpi_signal_is_fatal(number) || (is_spare(number) && owner != 1)) &&
        TPI_ACQUIRE(started) && owner == getpid() && !TPI_LOAD(reporter) && !chaining)
        take(number, is_status ? on_status : on_fatal, false);
}

void tpi_signals_follow_fork(void) {
    owner = getpid();
    TPI_STORE(reporter, 0);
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
