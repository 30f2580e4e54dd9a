/* On the fake clock, where a timed call costs 20 ns and the test takes the samples. */
#include "base/clock.h"
#include "core/hooks/detour.h"
#include "core/timer/budget.h"
#include "core/timer/sample.h"
#include "support/run.h"

#include <math.h>
#include <signal.h>

static uint64_t dice = 1;
static int64_t until_sample;

static void start_with_share(double share) {
    start_fake_run("");
    tpi_budget_start(share, 20, false);
    until_sample = 1;
}

/* Samples come about every 100 us. */
static void work(int64_t nanoseconds) {
    while (until_sample <= nanoseconds) {
        tpi_clock_fake_advance(until_sample);
        nanoseconds -= until_sample;
        tpi_sample();
        until_sample = 50000 + (int64_t)random_below(&dice, 100000);
    }
    tpi_clock_fake_advance(nanoseconds);
    until_sample -= nanoseconds;
}

static void by_scope(int64_t nanoseconds) {
    TP_SCOPE("hot");
    work(nanoseconds);
}

static void by_literal(int64_t nanoseconds) {
    TP_BEGIN("hot");
    work(nanoseconds);
    TP_END("hot");
}

static void by_text(int64_t nanoseconds) {
    tp_begin("hot");
    work(nanoseconds);
    tp_end("hot");
}

static void repeat(const char *name, int calls, int64_t inside, int64_t between) {
    for (int i = 0; i < calls; i++) {
        tp_begin(name);
        work(inside);
        tp_end(name);
        work(between);
    }
}

static const tpi_timer *timer(const char *path) {
    return timer_at(snapshot(), path);
}

/* Twice the bound, so that a change of the seed does not break the test. */
static void assert_estimate(const char *path, double ms) {
    const tpi_timer *row = timer(path);
    ck_assert_double_gt(row->error_seconds, 0);
    ck_assert_double_lt(row->error_seconds, 0.3 * 1e-3 * ms);
    ck_assert_double_eq_tol(1e3 * row->inclusive.max, ms, 2e3 * row->error_seconds);
}

static void assert_exact(const char *path, double ms) {
    ck_assert_double_eq(timer(path)->error_seconds, 0);
    assert_ms(timer(path)->inclusive.max, ms);
}

TEST_REPEATED(a_hot_timer_keeps_an_exact_count_and_gets_an_estimate, 6) {
    static void (*const ways[])(int64_t) = {by_scope, by_literal, by_text};
    start_with_share(0.01);
    tpi_detour_set(TPI_DETOUR_SLOW_CLOCK, _i >= 3);
    TP_BEGIN("loop");
    work(1000000000);
    for (int i = 1; i <= 400000; i++) {
        ways[_i % 3](300);
        work(100);
        if (i == 60000)
            assert_exact("loop/hot", 18);
        if (i == 100000)
            ck_assert_double_gt(timer("loop/hot")->error_seconds, 0);
    }
    TP_END("loop");
    ck_assert_uint_eq(timer("loop/hot")->calls, 400000);
    assert_estimate("loop/hot", 120);
    assert_exact("loop", 1160);
    double inside = timer("loop/hot")->inclusive.max;
    assert_ms(timer("loop")->exclusive.max + inside, 1160);
}

TEST(no_share_times_every_call) {
    start_with_share(0);
    repeat("hot", 200000, 10, 0);
    assert_exact("hot", 2);
}

TEST(a_timer_of_ordinary_length_is_never_estimated) {
    start_with_share(0.01);
    for (int i = 0; i < 20000; i++) {
        TP_SCOPE("ordinary");
        work(2000);
        repeat("hot", 10, 10, 0);
    }
    assert_exact("ordinary", 42);
    ck_assert_double_gt(timer("ordinary/hot")->error_seconds, 0);
}

TEST(short_calls_that_are_few_enough_are_all_timed) {
    start_with_share(0.01);
    repeat("spread", 200000, 10, 2500);
    for (int step = 0; step < 20; step++) {
        work(50000000);
        repeat("bursts", 10000, 10, 0);
    }
    assert_exact("spread", 2);
    assert_exact("bursts", 2);
}

TEST(only_the_shortest_timers_change_if_that_is_enough) {
    start_with_share(0.01);
    for (int i = 0; i < 50000; i++) {
        repeat("longer", 1, 1500, 2000);
        repeat("shortest", 5, 10, 0);
    }
    assert_exact("longer", 75);
    ck_assert_double_gt(timer("shortest")->error_seconds, 0);
}

TEST(rare_long_calls_show_among_empty_ones) {
    start_with_share(0.01);
    for (int round = 0; round < 4; round++) {
        repeat("poll", 250000, 0, 20);
        repeat("poll", 1, 100000000, 0);
    }
    ck_assert_double_eq_tol(timer("poll")->inclusive.max, 0.4, 0.002);
    ck_assert_double_gt(timer("poll")->error_seconds, 0);
}

TEST(a_timer_whose_calls_grow_long_is_timed_again) {
    start_with_share(0.01);
    repeat("grows", 200000, 50, 50);
    repeat("grows", 100, 20000, 20000);
    double before = timer("grows")->inclusive.max;
    until_sample = INT64_MAX;
    repeat("grows", 1000, 30000, 0);
    assert_ms(timer("grows")->inclusive.max - before, 30);
}

static void descend(int depth) {
    TP_SCOPE(depth % 2 ? "odd" : "even");
    work(depth ? 0 : 100);
    for (int i = 0; depth && i < 2; i++)
        descend(depth - 1);
    if (depth == 2 && random_below(&dice, 3000) == 0)
        repeat("rare", 1, 500000, 0);
}

TEST_REPEATED(children_never_add_up_to_more_than_their_parent, 4) {
    dice = (uint64_t)_i + 1;
    start_with_share(0.01);
    for (int round = 0; round < 12; round++) {
        for (int i = 0; i < 1000; i++)
            descend(4);
        const tpi_profile *p = snapshot();
        for (size_t row = 0; row < p->timer_count; row++) {
            double left = p->timers[row].inclusive.max;
            for (size_t child = 0; child < p->timer_count; child++)
                left -= p->timers[child].parent == row ? p->timers[child].inclusive.max : 0;
            ck_assert_double_ge(left, -1e-12);
            ck_assert_double_eq_tol(left, p->timers[row].exclusive.max, 1e-12);
        }
        ck_assert_double_le(p->timers[0].inclusive.max, p->meta.seconds.max);
    }
    assert_estimate("even/odd/even/odd/even", 19.2);
}

/* The hot timer nearly fills the little that a long sibling leaves of its parent. */
TEST(estimates_are_unbiased_and_their_bounds_hold) {
    enum { RUNS = 60 };
    int misses = 0;
    double sum = 0;
    for (int run = 0; run < RUNS; run++) {
        start_with_share(0.01);
        repeat("warm", 66000, 0, 0);
        TP_BEGIN("step");
        for (int i = 0; i < 4; i++) {
            repeat("sibling", 1, 200000, 0);
            repeat("hot", 10000, 180, 20);
        }
        TP_END("step");
        const tpi_timer *row = timer("step/hot");
        ck_assert_double_gt(row->error_seconds, 0);
        misses += fabs(row->inclusive.max - 7.2e-3) > row->error_seconds;
        sum += row->inclusive.max;
        tp_finalize();
    }
    ck_assert_int_le(misses, 6);
    ck_assert_double_eq_tol(sum / RUNS, 7.2e-3, 0.1e-3);
}

static void work_hot(int number) {
    if (number == 0)
        repeat("hot", 300000, 90, 10);
}

TEST(a_thread_that_has_ended_keeps_its_estimate_and_the_next_starts_afresh) {
    start_with_share(0.01);
    on_threads(1, work_hot);
    assert_estimate("hot", 27);
    on_threads(1, work_hot);
    ck_assert_double_eq_tol(timer("hot")->inclusive.min, 0.027, 0.003);
    ck_assert_double_eq_tol(timer("hot")->inclusive.max, 0.027, 0.003);
}

static void work_in_team(int number) {
    (void)number;
    tp_current_path();
    tpi_thread_set_role(tpi_self, TPI_ROLE_WORKER);
    repeat("hot", 300000, 100, 0);
}

TEST(a_workers_estimate_divides_the_main_threads_timer) {
    start_with_share(0.01);
    tpi_thread_set_role(tpi_self, TPI_ROLE_LEADER);
    TP_BEGIN("region");
    on_threads(1, work_in_team);
    TP_END("region");
    assert_estimate("region/hot", 30);
    ck_assert_double_eq_tol(timer("region/hot")->inclusive.max, 0.030, 1e-8);
}

TEST(a_pause_and_a_reset_leave_counted_calls_out) {
    start_with_share(0.01);
    TP_SCOPE("loop");
    repeat("hot", 200000, 10, 90);
    tp_reset();
    repeat("hot", 200000, 80, 20);
    tp_pause();
    repeat("hot", 200000, 10, 90);
    tp_resume();
    ck_assert_uint_eq(timer("loop/hot")->calls, 200000);
    assert_estimate("loop/hot", 16);
}

static void count_event(void *count, const tp_event *event) {
    (void)event;
    ++*(int *)count;
}

TEST(hooks_see_every_call_of_a_timer_that_was_counted) {
    int events = 0;
    start_with_share(0.01);
    for (int i = 0; i < 200000; i++)
        by_scope(10);
    double before = timer("hot")->inclusive.max;
    tp_hooks hooks = {sizeof hooks, &events, .begin = count_event, .end = count_event};
    tp_hooks_add(&hooks);
    until_sample = INT64_MAX;
    for (int i = 0; i < 100000; i++)
        by_scope(10);
    ck_assert_int_eq(events, 200000);
    assert_ms(timer("hot")->inclusive.max - before, 1);
}

TEST(a_timer_that_the_program_reads_or_that_ends_steps_is_timed) {
    double first = 0, second = 0;
    start_fake_run("tiny_profiler.step_timer = step");
    tpi_budget_start(0.01, 20, false);
    repeat("step", 100000, 10, 0);
    assert_exact("step", 1);
    ck_assert_uint_eq(snapshot()->meta.steps, 100000);
    repeat("hot", 300000, 90, 10);
    tp_timer_totals("hot", NULL, &first);
    ck_assert_double_eq_tol(first, 0.027, 0.003);
    repeat("hot", 300000, 10, 0);
    tp_timer_totals("hot", NULL, &second);
    assert_ms(second - first, 3);
}

static void work_in_handler(int number) {
    (void)number;
    repeat("hot", 100000, 10, 0);
}

TEST(a_signal_handler_never_starts_the_watcher) {
    start_with_share(0.01);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = work_in_handler}, NULL);
    raise(SIGUSR1);
    assert_exact("hot", 1);
    repeat("hot", 1000, 10, 0);
    ck_assert_double_gt(timer("hot")->error_seconds, 0);
}
