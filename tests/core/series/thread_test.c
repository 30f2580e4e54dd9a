/* Steps and snapshots from other threads, from signal handlers and after fork, on the real clock.
 */
#include "core/series/ranks.h"

#include "core/run/snapshot.h"

#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STEPS = 3000 };

static void check_snapshot(bool urgent) {
    tpi_profile profile;
    ck_assert(tpi_snapshot(&profile, urgent));
    const tpi_series *series = &profile.series;
    if (series->count)
        assert_whole(&profile, series->stretches[series->count - 1].last_step,
                     series->stretches[0].cut);
    tpi_profile_release(&profile);
}

static void step_or_look(int number) {
    for (int i = 0; number && i < STEPS; i++)
        tp_step();
    for (int i = 0; !number && i < 30; i++)
        check_snapshot(false);
}

static bool is_done;

static void *run_team(void *unused) {
    on_threads(4, step_or_look);
    TPI_PUBLISH(is_done, true);
    return unused;
}

TEST(several_threads_step_while_the_main_one_makes_timers) {
    ck_assert_int_eq(start_run(""), TP_OK);
    pthread_t team;
    char name[16];
    ck_assert_int_eq(pthread_create(&team, NULL, run_team, NULL), 0);
    for (int i = 0; !TPI_ACQUIRE(is_done); i++) {
        tp_begin(tpi_format(name, sizeof name, "timer%d", i % 5000));
        tp_end(name);
    }
    pthread_join(team, NULL);
    ck_assert_uint_eq(snapshot()->meta.steps, 3 * STEPS);
    assert_whole(snapshot(), 3 * STEPS, "");
}

static void step_on_thread(int number) {
    (void)number;
    spend("helper", 5);
    tp_step();
}

TEST(a_step_of_another_thread_reads_the_main_threads_timers) {
    start_fake_run("");
    TP_SCOPE("main");
    pass_ms(20);
    on_threads(1, step_on_thread);
    assert_ms(track_at(snapshot(), "main")[0].max, 25);
    ck_assert_ptr_null(track_at(snapshot(), "helper"));
}

static int signals;

static void step_in_handler(int number) {
    (void)number;
    tp_step();
    TPI_BUMP(signals, 1);
}

TEST(a_signal_handler_may_mark_steps) {
    ck_assert_int_eq(start_run(""), TP_OK);
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = step_in_handler}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    while (TPI_LOAD(signals) < 30)
        tp_step();
    signal(SIGPROF, SIG_IGN);
    tp_step();
    uint64_t steps = snapshot()->meta.steps;
    assert_whole(snapshot(), steps, "");
}

static void *keep_stepping(void *unused) {
    while (!TPI_ACQUIRE(is_done))
        tp_step();
    return unused;
}

TEST(a_forked_child_starts_a_series_of_its_own) {
    ck_assert_int_eq(start_run(""), TP_OK);
    pthread_t stepper;
    ck_assert_int_eq(pthread_create(&stepper, NULL, keep_stepping, NULL), 0);
    for (int i = 0; i < 10; i++) {
        int status = 1;
        check_snapshot(true);
        pid_t child = fork();
        if (!child) {
            tp_step();
            start_run("");
            tp_step();
            _exit(snapshot()->series.count != 1);
        }
        ck_assert(waitpid(child, &status, 0) == child && status == 0);
    }
    TPI_PUBLISH(is_done, true);
    pthread_join(stepper, NULL);
}
