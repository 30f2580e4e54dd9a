/* Timers in signal handlers. */
#include "base/text.h"
#include "support/run.h"

#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef TESTS_UNDER_tsan /* which holds signals back */
static volatile sig_atomic_t ticks;

/* Ever new names grow the maps that the interrupted code is using. */
static void tick(int number) {
    char name[24];
    (void)number;
    TP_SCOPE("tick");
    TP_SCOPE(tpi_format(name, sizeof name, "tick %d", ticks++ % 500));
}

static void time_boxes(int number) {
    char name[24];
    for (int i = 0; i < 10000; i++) {
        TP_SCOPE(tpi_format(name, sizeof name, "box %d %d", number, i));
        TP_SCOPE("fill");
    }
}

TEST(a_handlers_timers_are_counted_wherever_it_interrupts) {
    capture_stderr();
    start_run("");
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    time_boxes(0);
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();
        if (!child)
            _exit(0);
        waitpid(child, NULL, 0);
    }
    signal(SIGALRM, SIG_IGN);
    const tpi_profile *p = snapshot();
    ck_assert_uint_eq(flat_row(&p->flat, "tick")->calls, ticks);
    ck_assert_uint_eq(flat_row(&p->flat, "fill")->calls, 10000);
    ck_assert(p->finding_count == 0 && p->open_count == 0);
    ck_assert_str_eq(captured_stderr(), "");
}
#endif
