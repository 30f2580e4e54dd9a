/* What the profile states as the profiler's own cost. On the fake clock, work takes no time but
 * what a test's callback lets pass. */
#include "base/clock.h"
#include "base/lock.h"
#include "base/meter.h"
#include "core/hooks/hooks.h"
#include "core/run/turn.h"
#include "support/run.h"

static double cost_ms(void) {
    return 1e3 * snapshot()->meta.profiler_seconds;
}

/* The calls since the last sample are not charged yet. */
#define assert_cost_near(ms) ck_assert_double_eq_tol(cost_ms(), ms, 0.15 * (ms))

static void work(int calls, int64_t nanoseconds) {
    /* gcc's UBSan takes the address of a thread-local for null, after the linker has rewritten it.
     */
    tpi_meter *volatile meter = &tpi_own_cost.meter;
    for (int i = 0; i < calls; i++)
        if (tpi_meter_is_due(meter))
            tpi_meter_add(meter, nanoseconds, TPI_METER_LONGEST);
}

TEST(few_calls_are_sampled_and_a_slow_first_one_stands_only_for_itself) {
    start_fake_run("");
    work(1, 100000);
    int samples = 0;
    for (int i = 0; i < 1000000; i++) {
        tpi_clock_fake_advance(1);
        if (tpi_meter_is_due(&tpi_own_cost.meter)) {
            samples++;
            tpi_meter_add(&tpi_own_cost.meter, i % 2 ? 20 : 60, TPI_METER_LONGEST);
        }
    }
    ck_assert_int_lt(samples, 3000);
    assert_cost_near(40);
}

TEST(a_sample_during_which_the_thread_lost_its_core_is_dropped) {
    start_fake_run("");
    work(100000, 4000000);
    ck_assert_double_eq(cost_ms(), 0);
}

static void work_by_number(int number) {
    tpi_meter_charge((number + 1) * 1000000LL);
}

TEST(the_thread_that_paid_most_counts_and_the_watcher_is_added) {
    start_fake_run("");
    on_threads(4, work_by_number);
    tpi_meter_charge(2000000);
    tpi_meter_charge_watcher(500000);
    assert_ms(snapshot()->meta.profiler_seconds, 4.5);
}

TEST(a_pause_a_reset_and_a_new_run_leave_cost_out) {
    start_fake_run("");
    tpi_meter_charge(1000000);
    tp_pause();
    tpi_meter_charge(20000000);
    tpi_meter_charge_watcher(20000000);
    tp_resume();
    tpi_meter_charge(2000000);
    assert_ms(snapshot()->meta.profiler_seconds, 3);
    tpi_meter_charge_watcher(20000000);
    tp_reset();
    tpi_meter_charge(1000000);
    assert_ms(snapshot()->meta.profiler_seconds, 1);
    tp_pause();
    tp_finalize();
    start_fake_run("");
    tpi_meter_charge(500000);
    assert_ms(snapshot()->meta.profiler_seconds, 0.5);
}

static void short_hook(void *user, const tp_event *event) {
    (void)user;
    (void)event;
    tpi_clock_fake_advance(100);
}

static void long_hook(void *user, const tp_event *event) {
    (void)user;
    (void)event;
    tpi_clock_fake_advance(1000);
}

static void start_with_hooks(void) {
    start_fake_run("");
    tp_hooks ours = {sizeof ours, &tpi_own_hooks, short_hook, short_hook,
                     short_hook,  short_hook,     NULL};
    tp_hooks theirs = {sizeof ours, NULL, long_hook, long_hook, long_hook, long_hook, NULL};
    ck_assert(tp_hooks_add(&ours) == TP_OK && tp_hooks_add(&theirs) == TP_OK);
}

TEST(our_hooks_on_timers_count_and_the_programs_do_not) {
    start_with_hooks();
    for (int i = 0; i < 10000; i++) {
        TP_BEGIN("work");
        TP_END("work");
    }
    assert_cost_near(2);
}

TEST_REPEATED(each_kind_of_call_to_an_arena_counts_once_without_the_programs_hooks, 5) {
    start_with_hooks();
    tp_arena *arena = tp_arena_create("a");
    void *kept = _i == 4 ? tp_arena_alloc(arena, 64) : NULL;
    for (int i = 0; i < 10000; i++) {
        if (_i == 0)
            ck_assert(!tp_arena_track(arena, &arena, 64) && !tp_arena_untrack(arena, &arena));
        else if (_i == 4)
            kept = tp_arena_realloc(arena, kept, 64 + i % 2);
        else
            tp_arena_free(arena, _i == 1   ? tp_arena_alloc(arena, 64)
                                 : _i == 2 ? tp_arena_alloc_aligned(arena, 256, 64)
                                           : tp_arena_alloc(arena, MIB));
    }
    assert_cost_near(2);
    tp_arena_free(arena, kept);
}

static void slow_output(void *user, const char *text, size_t bytes) {
    (void)user;
    (void)text;
    (void)bytes;
    pass_ms(7);
}

TEST(a_later_report_has_the_time_of_the_flushes_before_it) {
    start_fake_run("tiny_profiler.output_file = \"\"");
    tp_set_output(slow_output, NULL);
    tp_flush();
    tp_flush();
    assert_ms(snapshot()->meta.profiler_seconds, 14);
}

/* On the real clock, so only whether it is there. */
TEST(checkpoints_have_a_cost_while_the_program_sleeps) {
    ck_assert_int_eq(start_run("tiny_profiler.checkpoint_seconds = 0.001\n"
                               "tiny_profiler.profile_file = p.json"),
                     TP_OK);
    for (double ms = 0; ms < 1; tpi_sleep_microseconds(1000)) {
        ck_assert(tpi_turn_take(-1)); /* as any report has, so that no checkpoint runs meanwhile */
        ms = cost_ms();
        tpi_turn_end();
    }
}
