/* The synchronized steps, on a made-up device whose queue runs on the fake clock. */
#include "support/run.h"

#include <fenv.h>
#include <stdio.h>

enum { MOST_STEPS = 10001 };
static double elapsed, queue_end; /* in milliseconds */
static int step, calls_in[MOST_STEPS + 2];

static void work(double milliseconds) {
    elapsed += milliseconds;
    pass_ms(milliseconds);
}

static void wait_for_device(void) {
    work(TPI_MAX(queue_end - elapsed, 0));
}

static void synchronize(void *unused) {
    (void)unused;
    calls_in[step]++;
    wait_for_device();
}

static void launch(const char *name, double milliseconds) {
    TP_SCOPE(name);
    queue_end = TPI_MAX(queue_end, elapsed) + milliseconds;
}

static void start(double fraction) {
    char params[100];
    snprintf(params, sizeof params, "tiny_profiler.device_synchronize_fraction = %g", fraction);
    tp_set_device_synchronize(synchronize, NULL);
    start_fake_run(params);
}

static void take_steps(int count, void (*body)(void)) {
    for (step = 1; step <= count; step++) {
        body();
        tp_step();
    }
}

/* The host's 2 ms overlap the kernel's 8. */
static void usual_step(void) {
    TP_SCOPE("step");
    launch("push", 8);
    TP_BEGIN("host");
    work(2);
    TP_END("host");
    TP_SCOPE("copy");
    wait_for_device();
}

static double scaled(const char *path) {
    const tpi_spread *seconds = &timer_at(snapshot(), path)->metrics[TPI_SYNCHRONIZED];
    return seconds->measured ? seconds->max : -1e-3;
}

static bool was_drawn(int number) {
    return calls_in[number] > 1;
}

TEST(the_launch_gets_the_work_and_the_other_steps_give_the_true_time) {
    start(0.02);
    take_steps(501, usual_step);
    assert_ms(scaled("step/push"), 8 * 501);
    assert_ms(scaled("step/host"), 2 * 501);
    assert_ms(scaled("step/copy"), 0);
    assert_ms(scaled("step"), 10 * 501);
    const tpi_profile *p = snapshot();
    assert_ms(timer_at(p, "step")->metrics[TPI_SYNCHRONIZED_OWN].max, 0);
    assert_ms(flat_row(&p->flat, "push")->metrics[TPI_SYNCHRONIZED].max, 8 * 501);
    assert_ms(timer_at(p, "step/copy")->inclusive.max, 6 * 491);
    ck_assert_uint_eq(p->synchronization.steps, 10);
    assert_ms(p->synchronization.step_seconds.max, 8);
    assert_ms(p->synchronization.synchronized_step_seconds.max, 10);
}

TEST_REPEATED(steps_are_drawn_in_the_asked_share_and_with_no_stride, 4) {
    double fraction = (const double[]){0.02, 0.03, 0.25, 0.7}[_i];
    start(fraction);
    take_steps(MOST_STEPS, usual_step);
    ck_assert(!was_drawn(1));
    for (int period = 1; period <= 5; period++) {
        for (int phase = 0; phase < period; phase++) {
            double count = 0, expected = fraction * (MOST_STEPS - 1) / period;
            for (int number = 2; number <= MOST_STEPS; number++)
                count += number % period == phase && was_drawn(number);
            ck_assert_double_eq_tol(count, expected, period == 1 ? 1.5 : 0.5 * expected);
        }
    }
}

TEST(the_other_steps_stay_on_the_hot_path_and_never_call_the_device) {
    start(0.1);
    int usual = tp_private_on, drawn = 0;
    for (step = 1; step <= 101; step++) {
        int on = tp_private_on;
        usual_step();
        ck_assert_int_eq(calls_in[step], on == usual ? 0 : 8);
        drawn += on != usual;
        tp_step();
    }
    ck_assert_int_ne(usual, 1);
    ck_assert_int_eq(drawn, 10);
}

static void never_wait(void) {
    launch("first", 1);
    launch("second", 5);
}

TEST(a_backlog_is_drained_and_belongs_to_the_steps_that_left_it) {
    start(0.02);
    wait_for_device();
    for (step = 1; step <= 501; step++) {
        never_wait();
        if (step == 1)
            wait_for_device();
        tp_step();
    }
    assert_ms(scaled("first"), 501);
    assert_ms(scaled("second"), 5 * 501);
    const tpi_profile *p = snapshot();
    assert_ms(p->synchronization.step_seconds.max, 6);
    for (size_t i = 1; i < p->series.count; i++)
        assert_ms(p->series.stretches[i].slowest.seconds, 0);
}

static void sort_now_and_then(void) {
    TP_SCOPE("step");
    launch("push", 1);
    if (step % 7 == 0)
        launch("sort", 20);
    if (step == 1) {
        TP_SCOPE("rare");
        work(30);
    }
    wait_for_device();
}

TEST(a_timer_of_some_steps_goes_by_its_calls_and_one_that_was_never_drawn_is_not_scaled) {
    start(0.1);
    TP_BEGIN("main");
    TP_BEGIN("read");
    work(1000);
    TP_END("read");
    work(500);
    take_steps(701, sort_now_and_then);
    TP_BEGIN("write");
    work(200);
    TP_END("write");
    TP_END("main");
    assert_ms(scaled("main/step/sort"), 20 * 100);
    assert_ms(scaled("main/step/rare"), -1);
    assert_ms(scaled("main/read"), -1);
    assert_ms(scaled("main/step"), 701 + 2000 + 30);
    assert_ms(scaled("main"), 1500 + 701 + 2000 + 30 + 200);
}

static void warm_up_first(void) {
    TP_BEGIN("solve");
    work(step == 1 ? 3000 : 2);
    TP_END("solve");
    for (int i = 0; i < (step == 1 ? 1000 : 1); i++) {
        TP_SCOPE("fill");
        work(step == 1 ? 0 : 1);
    }
}

TEST(a_start_up_in_the_steps_own_timers_counts_once) {
    start(0.1);
    take_steps(101, warm_up_first);
    assert_ms(scaled("solve"), 3000 + 200);
    assert_ms(scaled("fill"), 100);
}

TEST(a_timer_that_is_open_when_a_step_ends_is_synchronized_at_its_own_end) {
    start(0.1);
    for (step = 1; step <= 101; step++) {
        TP_BEGIN("step");
        tp_step();
        queue_end = elapsed + 3;
        TP_END("step");
        wait_for_device();
    }
    assert_ms(scaled("step"), 3 * 101);
}

TEST(the_time_after_the_last_step_is_no_sample) {
    start(1);
    take_steps(5, usual_step);
    TP_BEGIN("write");
    work(70);
    TP_END("write");
    assert_ms(scaled("write"), -1);
    assert_ms(scaled("step/push"), 8 * 5);
    ck_assert_uint_eq(snapshot()->synchronization.steps, 4);
    ck_assert(!snapshot()->synchronization.step_seconds.measured);
}

TEST(a_pause_runs_at_full_speed_and_a_reset_starts_anew) {
    start(0.5);
    take_steps(20, never_wait);
    wait_for_device();
    tp_reset();
    ck_assert_uint_eq(snapshot()->synchronization.steps, 0);
    take_steps(11, usual_step);
    tp_pause();
    tp_step();
    memset(calls_in, 0, sizeof calls_in);
    take_steps(30, usual_step);
    for (int number = 1; number <= 30; number++)
        ck_assert_int_eq(calls_in[number], 0);
    tp_resume();
    take_steps(10, usual_step);
    assert_ms(scaled("step/push"), 8 * 21);
    assert_ms(snapshot()->synchronization.step_seconds.max, 8);
    assert_ms(snapshot()->synchronization.synchronized_step_seconds.max, 10);
}

static void step_on_own_thread(int number) {
    (void)number;
    take_steps(101, usual_step);
}

TEST(a_thread_that_has_ended_keeps_its_figure) {
    start(0.1);
    on_threads(1, step_on_own_thread);
    assert_ms(scaled("step/push"), 8 * 101);
}

static void launch_once(int number) {
    (void)number;
    launch("side", 8);
}

static void launch_from_new_thread(void) {
    on_threads(1, launch_once);
    wait_for_device();
}

TEST(a_thread_that_lives_within_a_drawn_step_is_a_sample) {
    start(0.1);
    take_steps(101, launch_from_new_thread);
    const tpi_timer *side = timer_at(snapshot(), "side");
    assert_ms(side->metrics[TPI_SYNCHRONIZED].avg, 8);
    assert_ms(side->metrics[TPI_SYNCHRONIZED_OWN].avg, 8);
}

static int drawn_steps, long_one;

static void one_drawn_step_is_long(void) {
    TP_SCOPE("step");
    bool is_long = calls_in[step] && ++drawn_steps == long_one;
    launch("push", is_long ? 3008 : 8);
    if (is_long)
        launch("plot", 500);
    wait_for_device();
}

TEST_REPEATED(a_drawn_step_that_cannot_be_like_the_others_counts_once, 3) {
    long_one = (const int[]){1, 4, 10}[_i];
    start(0.02);
    take_steps(501, one_drawn_step_is_long);
    assert_ms(scaled("step/push"), 8 * 501 + 3000);
    assert_ms(scaled("step/plot"), 500);
    assert_ms(scaled("step"), 8 * 501 + 3500);
    assert_ms(snapshot()->synchronization.synchronized_step_seconds.max, 8);
}

static void often_long(void) {
    TP_SCOPE("step");
    launch("push", (calls_in[step] ? ++drawn_steps == 3 : step % 5 == 0) ? 102 : 2);
    wait_for_device();
}

TEST(a_long_drawn_step_stands_for_others_if_there_was_time_for_them) {
    start(0.02);
    take_steps(501, often_long);
    assert_ms(scaled("step/push"), 12 * 501);
}

static void do_nothing(void *unused) {
    (void)unused;
}

static void step_and_time(int number) {
    for (int i = 0; i < 300; i++) {
        TP_SCOPE("work");
        if (number < 2)
            tp_step();
    }
}

TEST(several_threads_may_time_and_end_steps_at_once) {
    tp_set_device_synchronize(do_nothing, NULL);
    start_run("tiny_profiler.device_synchronize_fraction = 0.3");
    on_threads(4, step_and_time);
    const tpi_profile *p = snapshot();
    ck_assert_uint_eq(timer_at(p, "work")->calls, 1200);
    ck_assert_uint_gt(p->synchronization.steps, 0);
    ck_assert_uint_lt(p->synchronization.steps, 600);
}

TEST(a_step_leaves_the_floating_point_flags_alone) {
    tp_set_device_synchronize(do_nothing, NULL);
    start_run("tiny_profiler.device_synchronize_fraction = 0.3");
    feclearexcept(FE_ALL_EXCEPT);
    step_and_time(0);
    ck_assert_int_eq(fetestexcept(FE_ALL_EXCEPT), 0);
}

TEST(without_a_function_nothing_is_synchronized_and_there_is_no_device) {
    capture_stderr();
    start_fake_run("tiny_profiler.device_synchronize_fraction = 0.5");
    take_steps(10, usual_step);
    assert_ms(scaled("step"), -1);
    ck_assert(!snapshot()->synchronization.has_device);
    tp_finalize();
    ck_assert_ptr_nonnull(strstr(captured_stderr(), "device_synchronize_fraction had no effect: "
                                                    "the program never called tp_set_device"));
}

TEST(a_second_run_knows_nothing_of_the_first_ones_device) {
    start(0.5);
    take_steps(10, usual_step);
    tp_set_device_synchronize(NULL, NULL);
    ck_assert(snapshot()->synchronization.has_device);
    tp_finalize();
    start_fake_run("");
    take_steps(10, usual_step);
    assert_ms(scaled("step"), -1);
    ck_assert(!snapshot()->synchronization.has_device);
}
