#include "core/timer/name.h"
#include "support/run.h"

#include <setjmp.h>
#include <stdio.h>

TEST(crossed_timers_are_repaired_with_one_warning_that_names_both) {
    capture_stderr();
    start_fake_run("");
    for (int i = 0; i < 100; i++) {
        TP_BEGIN("outer");
        TP_BEGIN("inner");
        pass_ms(1);
        TP_END("outer");
        pass_ms(1);
        TP_END("inner");
    }
    const tpi_profile *p = snapshot();
    ck_assert_uint_eq(p->timer_count, 2);
    assert_ms(timer_at(p, "outer/inner")->inclusive.max, 200);
    ck_assert_uint_eq(count_of(captured_stderr(), "\n"), 1);
    assert_contains(captured_stderr(), "\"outer\" ended while \"inner\" was still open");
}

TEST(an_end_with_no_begin_changes_nothing) {
    capture_stderr();
    start_fake_run("");
    TP_BEGIN("main");
    TP_END("mian");
    TP_END("mian");
    pass_ms(1);
    TP_END("main");
    assert_ms(timer_at(snapshot(), "main")->inclusive.max, 1);
    ck_assert_uint_eq(count_of(captured_stderr(), "\n"), 1);
    assert_contains(captured_stderr(), "\"mian\" ended, but it is not open (\"main\" is)");
}

TEST(warnings_about_ever_new_names_stop) {
    capture_stderr();
    start_fake_run("");
    for (int i = 0; i < 1000; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        tp_end(name);
    }
    ck_assert_uint_eq(count_of(captured_stderr(), "\n"), 11);
}

static jmp_buf landing;

static void jump_out(void) {
    TP_FUNCTION();
    pass_ms(1);
    longjmp(landing, 1);
}

static void catch_jump(void) {
    TP_FUNCTION();
    if (!setjmp(landing))
        jump_out();
}

TEST(a_timer_that_longjmp_skipped_ends_with_the_one_around_it) {
    capture_stderr();
    start_fake_run("");
    catch_jump();
    pass_ms(5);
    catch_jump();
    const tpi_profile *p = snapshot();
    ck_assert_uint_eq(p->timer_count, 2);
    assert_ms(timer_at(p, "catch_jump/jump_out")->inclusive.max, 2);
    ck_assert_uint_eq(count_of(captured_stderr(), "\n"), 1);
}

static void dive(int levels) {
    TP_SCOPE("d");
    pass_ms(1);
    if (levels > 1)
        dive(levels - 1);
}

TEST(timers_past_the_depth_limit_fold_into_one_row_and_unwind) {
    capture_stderr();
    start_fake_run("");
    dive(1000);
    for (int i = 0; i < 1000; i++)
        TP_BEGIN("d");
    for (int i = 0; i < 1000; i++)
        TP_END("d");
    TP_SCOPE("after");
    const tpi_profile *p = snapshot();
    ck_assert_uint_eq(p->timer_count, TPI_MAX_DEPTH + 1);
    ck_assert_uint_eq(flat_row(&p->flat, TPI_FOLD_NAME)->calls, 2 * (1000 - (TPI_MAX_DEPTH - 1)));
    assert_ms(flat_row(&p->flat, TPI_FOLD_NAME)->inclusive.max, 1000 - (TPI_MAX_DEPTH - 1));
    assert_ms(timer_at(p, "d")->inclusive.max, 1000);
    ck_assert_uint_eq(timer_at(p, "after")->calls, 1);
    ck_assert_uint_eq(count_of(captured_stderr(), "\n"), 1);
}

TEST(overlong_names_are_cut_with_one_warning) {
    static char name[3 * TPI_MAX_NAME_BYTES];
    capture_stderr();
    start_fake_run("");
    memset(name, 'x', sizeof name - 1);
    for (int i = 0; i < 3; i++) {
        name[sizeof name - 2] = (char)('a' + i);
        tp_begin(name);
        tp_end(name);
    }
    const tpi_profile *p = snapshot();
    ck_assert_uint_eq(p->timer_count, 1);
    ck_assert_uint_eq(strlen(p->timers[0].name), TPI_MAX_NAME_BYTES);
    ck_assert_uint_eq(p->open_count, 0);
    ck_assert_uint_eq(count_of(captured_stderr(), "\n"), 1);
}
