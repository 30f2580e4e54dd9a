#include "base/hush.h"

#include "base/compiler.h"

static TPI_THREAD_LOCAL bool is_hushed;

void tpi_hush_begin(tpi_hush *hush) {
    sigset_t blocked;
    if (!(hush->is_outermost = !is_hushed))
        return;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_BLOCK, &blocked, &hush->before);
    is_hushed = true;
}

void tpi_hush_end(const tpi_hush *hush) {
    if (!hush->is_outermost)
        return;
    is_hushed = false;
    pthread_sigmask(SIG_SETMASK, &hush->before, NULL);
}

bool tpi_may_be_in_handler(void) {
    sigset_t blocked;
    struct sigaction action;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&blocked, number) == 1 && sigaction(number, NULL, &action) == 0 &&
            action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
            !(action.sa_flags & SA_NODEFER))
            return true;
    return false;
}
