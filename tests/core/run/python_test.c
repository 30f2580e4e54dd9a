/* A program that links Python. These two functions stand in for it. */
#include "support/run.h"

#include <signal.h>

typedef int audit_hook(const char *event, void *arguments, void *user);

int Py_IsInitialized(void);
int PySys_AddAuditHook(audit_hook *hook, void *user);

static bool is_waiting;
static audit_hook *added;

int Py_IsInitialized(void) {
    return !is_waiting;
}

int PySys_AddAuditHook(audit_hook *hook, void *user) {
    (void)user;
    added = hook;
    return 0;
}

static bool is_handled(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL;
}

TEST(spare_signals_are_ours_until_python_starts) {
    is_waiting = true;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    start_run("tiny_profiler.signals = true tiny_profiler.status_signal = USR2");
    ck_assert(is_handled(SIGUSR1) && added);
    ck_assert_int_eq(added("import", NULL, NULL), 0);
    ck_assert(!is_handled(SIGUSR1) && is_handled(SIGUSR2));
}
