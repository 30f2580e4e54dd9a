#include "core/signals/exits.h"

#include "base/compiler.h"
#include "base/process.h"

#include <stddef.h>

/* An exit handler runs once. So a second thread that exits may find none left, and end the process
 * in the middle of the report. Guards are handlers that do nothing until two threads are seen to
 * exit. They have their own handle, so that they stay until report_at_exit removes them. */
int __cxa_atexit(void (*handler)(void *), void *argument, void *handle);
int __cxa_at_quick_exit(void (*handler)(void *), void *handle);
void __cxa_finalize(void *handle);

/* How many threads may begin to exit in the same instant. */
enum { EXIT_GUARDS = 8 };

static const tpi_exit_calls *calls;
static long first_to_exit;

static bool owes_report(void) {
    return TPI_ACQUIRE(calls) && calls->owes_report();
}

static void report_exit(bool flushes) {
    if (TPI_ACQUIRE(calls))
        calls->report(flushes);
}

static bool several_exit(void) {
    static bool several;
    long first = 0, self = tpi_thread_id();
    if (!__atomic_compare_exchange_n(&first_to_exit, &first, self, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST) &&
        first != self)
        TPI_STORE(several, true);
    return TPI_LOAD(several);
}

static void post_guards(void);

static void guard(void *unused) {
    (void)unused;
    if (several_exit() && owes_report()) {
        post_guards();
        report_exit(true);
    }
}

static void post_guards(void) {
    for (int i = 0; i < EXIT_GUARDS; i++)
        __cxa_atexit(guard, NULL, &first_to_exit);
}

/* The last destructor, since an exit handler or a static object may yet call tp_finalize. */
__attribute__((destructor(101))) static void report_at_exit(void) {
    several_exit();
    if (owes_report())
        post_guards();
    report_exit(true);
    __cxa_finalize(&first_to_exit);
}

/* quick_exit drops what the program has buffered. */
static void report_at_quick_exit(void *unused) {
    (void)unused;
    for (int i = 0; i < EXIT_GUARDS && owes_report(); i++)
        __cxa_at_quick_exit(report_at_quick_exit, &first_to_exit);
    report_exit(false);
}

/* The first to be registered is the last to run. */
__attribute__((constructor(101))) static void watch_exits(void) {
    post_guards();
    for (int i = 0; i < EXIT_GUARDS; i++)
        __cxa_at_quick_exit(report_at_quick_exit, &first_to_exit);
}

void tpi_exits_watch(const tpi_exit_calls *to_call) {
    if (!calls) /* these run before the destructors, and so see which thread is first */
        post_guards();
    TPI_PUBLISH(calls, to_call);
}
