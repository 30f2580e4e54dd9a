#include "support/run.h"

#include <errno.h>
#include <stdio.h>

static void spend(const char *name, double ms) {
    tp_begin(name);
    pass_ms(ms);
    tp_end(name);
}

TEST(exclusive_time_is_inclusive_less_the_children) {
    start_fake_run("");
    pass_ms(1);
    TP_BEGIN("main");
    pass_ms(2);
    spend("step", 10);
    spend("step", 20);
    TP_END("main");
    pass_ms(4);
    const tpi_profile *p = snapshot();
    assert_ms(timer_at(p, "main")->inclusive.max, 32);
    assert_ms(timer_at(p, "main")->exclusive.max, 2);
    assert_ms(timer_at(p, "main/step")->exclusive.max, 30);
    ck_assert_uint_eq(timer_at(p, "main/step")->calls, 2);
    assert_ms(p->meta.seconds.max, 37);
    assert_ms(p->meta.untimed_seconds.max, 5);
    ck_assert_uint_eq(p->open_count, 0);
}

TEST(one_name_under_two_parents_is_two_timers_and_one_flat_row) {
    start_fake_run("");
    for (int i = 0; i < 2; i++) {
        TP_SCOPE(i ? "b" : "a");
        TP_SCOPE("x");
        pass_ms(1 + i);
    }
    const tpi_profile *p = snapshot();
    assert_ms(timer_at(p, "a/x")->inclusive.max, 1);
    assert_ms(timer_at(p, "b/x")->inclusive.max, 2);
    assert_ms(flat_row(&p->flat, "x")->inclusive.max, 3);
}

static void recurse(int depth) {
    TP_FUNCTION();
    pass_ms(1);
    if (depth > 1)
        recurse(depth - 1);
}

TEST(recursion_counts_every_call_and_its_time_once) {
    start_fake_run("");
    recurse(4);
    const tpi_timer *row = flat_row(&snapshot()->flat, "recurse");
    ck_assert_uint_eq(row->calls, 4);
    assert_ms(row->inclusive.max, 4);
    long long calls = 0;
    double seconds = 0;
    ck_assert_int_eq(tp_timer_totals("recurse", &calls, &seconds), TP_OK);
    ck_assert_int_eq(calls, 4);
    assert_ms(seconds, 4);
    ck_assert_int_eq(tp_timer_totals("absent", &calls, NULL), TP_NOT_FOUND);
    ck_assert_int_eq(calls, 0);
}

TEST(a_buffer_that_is_used_again_gives_each_name_its_own_timer) {
    start_fake_run("");
    char name[40];
    for (int i = 0; i < 6000; i++) {
        snprintf(name, sizeof name, "%.*s%d", i % 3000 % 30, "a_long_prefix_that_is_shared_x",
                 i % 3000);
        TP_BEGIN(name);
        pass_ms(1);
        TP_END(name);
    }
    const tpi_profile *p = snapshot();
    ck_assert_uint_eq(p->timer_count, 3000);
    ck_assert_uint_eq(timer_at(p, "a_lon2975")->calls, 2);
}

TEST(a_literal_and_a_copy_of_it_are_the_same_timer) {
    capture_stderr();
    start_fake_run("");
    char copy[] = "solve";
    TP_BEGIN("solve");
    tp_end(copy);
    tp_begin(copy);
    TP_END("solve");
    ck_assert_uint_eq(timer_at(snapshot(), "solve")->calls, 2);
    ck_assert_str_eq(captured_stderr(), "");
}

TEST(open_timers_count_up_to_the_snapshot_and_go_on) {
    start_fake_run("");
    TP_BEGIN("main");
    spend("step", 1);
    TP_BEGIN("step");
    pass_ms(2);
    const tpi_profile *p = snapshot();
    assert_ms(timer_at(p, "main/step")->inclusive.max, 3);
    ck_assert_ptr_eq(&p->timers[p->open[0].timer], timer_at(p, "main/step"));
    pass_ms(4);
    TP_END("step");
    pass_ms(8);
    assert_ms(timer_at(snapshot(), "main/step")->inclusive.max, 7);
}

TEST(a_region_is_a_timer_with_tables_of_its_own) {
    start_fake_run("");
    spend("work", 1);
    TP_REGION_BEGIN("init");
    spend("work", 2);
    TP_REGION_END("init");
    const tpi_profile *p = snapshot();
    assert_ms(timer_at(p, "REG::init/work")->inclusive.max, 2);
    ck_assert_str_eq(p->regions[0].name, "init");
    assert_ms(flat_row(&p->regions[0].flat, "work")->inclusive.max, 2);
}

TEST(null_and_empty_names_share_a_row) {
    start_fake_run("");
    spend(NULL, 1);
    spend("", 1);
    ck_assert_uint_eq(timer_at(snapshot(), "(unnamed)")->calls, 2);
}

TEST(timers_and_their_warnings_leave_errno_alone) {
    capture_stderr();
    start_fake_run("");
    errno = EDOM;
    spend("new", 1);
    TP_END("never begun");
    tp_step();
    int after = errno;
    ck_assert_int_eq(after, EDOM);
    ck_assert_int_eq(snapshot()->meta.steps, 1);
}

TEST(a_second_run_starts_from_nothing) {
    capture_stderr();
    start_fake_run("");
    spend("first", 5);
    {
        TP_SCOPE("open across both runs");
        tp_finalize();
        spend("between", 1);
        start_fake_run("");
    }
    spend("second", 2);
    const tpi_profile *p = snapshot();
    ck_assert_uint_eq(p->timer_count, 1);
    assert_ms(timer_at(p, "second")->inclusive.max, 2);
    assert_ms(p->meta.seconds.max, 2);
    ck_assert_str_eq(captured_stderr(), "");
}

static void finish_kernels(void *calls) {
    ++*(int *)calls;
    pass_ms(5);
}

TEST_REPEATED(the_device_is_synchronized_only_when_asked, 2) {
    int calls = 0;
    tp_set_device_synchronize(finish_kernels, &calls);
    start_fake_run(_i ? "tiny_profiler.device_synchronize_around_region = 1" : "");
    spend("kernel", 1);
    ck_assert_int_eq(calls, _i ? 2 : 0);
    assert_ms(timer_at(snapshot(), "kernel")->inclusive.max, _i ? 6 : 1);
}
