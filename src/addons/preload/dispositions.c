/* Each call goes through as it is, so that it keeps its own rules about flags and masks. */
#include "addons/preload/dispositions.h"

#include "addons/loader/next.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

/* Programs still call sigset and siginterrupt. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* glibc's other name for sigaction. The core's calls must pass ThreadSanitizer by too, which would
 * hold a signal back until the program next calls it. */
int libc_sigaction(int number, const struct sigaction *action,
                   struct sigaction *old) __asm__("__sigaction");
sighandler_t bsd_signal(int number, sighandler_t handler);

static const tpi_core *core;

void tpi_dispositions_hide(const tpi_core *of_core) {
    of_core->hide_signals(libc_sigaction);
    TPI_PUBLISH(core, of_core);
}

static void stand_in(int number) {
    int saved = errno;
    if (TPI_ACQUIRE(core))
        core->stand_in_for_signal(number);
    errno = saved;
}

TPI_NEXT(sigaction)
TPI_INTERPOSED int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    bool to_default = action && action->sa_handler == SIG_DFL;
    int result = next_sigaction()(number, action, old);
    if (result == 0 && old && TPI_ACQUIRE(core))
        core->disguise_signal(number, old);
    if (result == 0 && to_default)
        stand_in(number);
    return result;
}

static sighandler_t after_setting(int number, sighandler_t handler, sighandler_t old) {
    struct sigaction seen = {.sa_handler = old};
    if (old == SIG_ERR || !TPI_ACQUIRE(core))
        return old;
    core->disguise_signal(number, &seen);
    if (handler == SIG_DFL)
        stand_in(number);
    return seen.sa_handler;
}

#define SETTER(name)                                                                               \
    TPI_NEXT(name)                                                                                 \
    TPI_INTERPOSED sighandler_t name(int number, sighandler_t handler) {                           \
        return after_setting(number, handler, next_##name()(number, handler));                     \
    }

SETTER(signal)
SETTER(bsd_signal)
SETTER(ssignal)
SETTER(sysv_signal)
SETTER(__sysv_signal)
SETTER(sigset)

/* It changes a flag of the present action, which must be the one that the program sees. */
TPI_NEXT(siginterrupt)
TPI_INTERPOSED int siginterrupt(int number, int interrupts) {
    if (TPI_ACQUIRE(core) && number > 0 && number < NSIG)
        core->yield_signal(number);
    int result = next_siginterrupt()(number, interrupts);
    stand_in(number);
    return result;
}

/* For a handler that runs once, the kernel puts the default back. It then sends the signal again.
 */
TPI_NEXT(raise)
TPI_INTERPOSED int raise(int number) {
    stand_in(number);
    return next_raise()(number);
}

TPI_NEXT(kill)
TPI_INTERPOSED int kill(pid_t pid, int number) {
    if (pid == 0 || pid == getpid())
        stand_in(number);
    return next_kill()(pid, number);
}
