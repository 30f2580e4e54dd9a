#include "support/run.h"

#include <pthread.h>

static const char *const guesses[] = {"evolve", "advance", NULL};

static void call(const char *name, int times) {
    for (int i = 0; i < times; i++) {
        TP_SCOPE(name);
    }
}

static uint64_t steps(void) {
    return snapshot()->meta.steps;
}

TEST(each_end_of_the_step_timer_is_a_step_however_it_is_written) {
    start_fake_run("tiny_profiler.step_timer = advance");
    for (int i = 0; i < 3; i++) {
        TP_BEGIN("advance");
        call("other", 2);
        ck_assert_uint_eq(steps(), 4 * i);
        TP_END("advance");
        tp_begin("advance");
        tp_end("advance");
        call("advance", 1);
        tp_step();
    }
    ck_assert_uint_eq(steps(), 12);
    tp_finalize();
    start_fake_run("tiny_profiler.step_timer = other");
    TP_BEGIN("advance");
    call("other", 2);
    TP_END("advance");
    ck_assert_uint_eq(steps(), 2);
}

TEST(a_recursive_step_timer_counts_its_outermost_call) {
    start_fake_run("tiny_profiler.step_timer = level");
    for (int i = 0; i < 2; i++) {
        TP_SCOPE("level");
        TP_SCOPE("subcycle");
        call("level", 4);
    }
    ck_assert_uint_eq(steps(), 2);
}

TEST_REPEATED(the_end_of_a_path_picks_among_timers_of_one_name, 5) {
    static const char *const settings[] = {
        "tiny_profiler.step_timer = a/b", "tiny_profiler.step_timer = run/a/b",
        "tiny_profiler.step_timer = main/run/a/b", "tiny_profiler.step_timer = un/a/b",
        "tiny_profiler.step_timer = top/main/run/a/b"};
    static const uint64_t expected[] = {5, 3, 3, 0, 0};
    start_fake_run(settings[_i]);
    TP_SCOPE("main");
    call("a/b", 2);
    TP_SCOPE("run");
    call("a/b", 3);
    ck_assert_uint_eq(steps(), expected[_i]);
}

static pthread_barrier_t barrier;

static void step_in_team(int number) {
    (void)number;
    call("advance", 5);
    pthread_barrier_wait(&barrier);
}

TEST(a_team_of_threads_takes_each_step_once) {
    start_fake_run("tiny_profiler.step_timer = advance");
    pthread_barrier_init(&barrier, NULL, 3);
    on_threads(3, step_in_team);
    ck_assert_uint_eq(steps(), 5);
    on_threads(3, step_in_team);
    ck_assert_uint_eq(steps(), 10);
}

TEST(the_outermost_guess_that_runs_first_is_the_step_timer) {
    start_fake_run("");
    call("evolve", 1);
    tp_private_guess_steps(guesses);
    for (int i = 0; i < 3; i++) {
        TP_SCOPE("evolve");
        call("advance", 2);
    }
    call("advance", 2);
    ck_assert_uint_eq(steps(), 3);
}

TEST(the_setting_wins_over_a_guess) {
    start_fake_run("tiny_profiler.step_timer = own");
    tp_private_guess_steps(guesses);
    call("evolve", 5);
    call("own", 2);
    ck_assert_uint_eq(steps(), 2);
}

TEST_REPEATED(a_program_that_marks_its_steps_gets_no_guess, 2) {
    start_fake_run("");
    tp_private_guess_steps(guesses);
    for (int i = 0; i < 3; i++) {
        call("evolve", _i);
        tp_step();
        call("evolve", !_i);
    }
    ck_assert_uint_eq(steps(), 3);
}

TEST_REPEATED(a_step_timer_that_never_ended_is_told_of, 2) {
    capture_stderr();
    start_fake_run("tiny_profiler.step_timer = advance");
    call(_i ? "advance" : "Advance", 1);
    tp_finalize();
    if (_i)
        ck_assert_str_eq(captured_stderr(), "");
    else
        assert_contains(captured_stderr(), "step_timer had no effect: no timer \"advance\"");
}
