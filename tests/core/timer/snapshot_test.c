/* A snapshot only reads. */
#include "core/run/snapshot.h"
#include "core/timer/thread.h"
#include "support/run.h"

#include <signal.h>
#include <unistd.h>

enum { TIMERS = 20000 };

static uint64_t calls_in(const tpi_profile *profile) {
    uint64_t calls = 0;
    for (size_t i = 0; i < profile->timer_count; i++)
        calls += profile->timers[i].calls;
    return calls;
}

TEST(a_snapshot_changes_no_byte_of_a_path) {
    start_fake_run("");
    TP_SCOPE("main");
    pass_ms(1);
    /* As a thread that is ending leaves it. */
    tp_path *path = tpi_self->current->path;
    tpi_path_ended(path)->ending.calls = 7;
    unsigned char before[sizeof *path], ended[sizeof *path->ended];
    memcpy(ended, path->ended, sizeof ended);
    memcpy(before, path, sizeof *path);
    ck_assert_uint_eq(calls_in(snapshot()), 1);
    ck_assert_mem_eq(before, path, sizeof before);
    ck_assert_mem_eq(ended, path->ended, sizeof ended);
}

#ifndef TESTS_UNDER_tsan /* which holds signals back */
static useconds_t delay;
static volatile uint64_t calls_at_signal;

static void take_snapshot(int number) {
    tpi_profile profile;
    (void)number;
    calls_at_signal = tpi_snapshot(&profile, true) ? calls_in(&profile) : 1;
    tpi_profile_release(&profile);
}

static void set_alarm_blocked(int how) {
    sigset_t alarm_only;
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    pthread_sigmask(how, &alarm_only, NULL);
}

static void time_much_and_end(int number) {
    char name[16];
    for (number = 0; number < TIMERS; number++) {
        TP_SCOPE(tpi_format(name, sizeof name, "t%d", number));
    }
    set_alarm_blocked(SIG_UNBLOCK);
    ualarm(delay, 0);
}

TEST_REPEATED(a_signal_while_a_thread_ends_loses_no_call_and_counts_none_twice, 6) {
    start_run("");
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = take_snapshot}, NULL);
    set_alarm_blocked(SIG_BLOCK);
    delay = 100U << _i;
    on_threads(1, time_much_and_end);
    ck_assert_uint_eq(calls_in(snapshot()), TIMERS);
    /* The signal may come too late, or between the two stores of one path. */
    ck_assert(!calls_at_signal || calls_at_signal - TIMERS <= 1);
}
#endif
