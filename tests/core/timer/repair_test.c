/* The times and the findings that wrong nesting leaves. */
#include "core/hooks/hooks.h"
#include "core/text/report.h"
#include "support/run.h"

/* The text of the path's only finding; "" if it has none. */
static const char *finding_at(const tpi_profile *p, const char *path) {
    const char *text = "";
    for (size_t i = 0; i < p->finding_count; i++) {
        if (&p->timers[p->findings[i].timer] != timer_at(p, path))
            continue;
        ck_assert_str_eq(text, "");
        ck_assert_str_eq(p->findings[i].kind, "nesting");
        text = p->findings[i].text;
    }
    return text;
}

static void start(void) {
    capture_stderr();
    start_fake_run("");
}

static void *scope;

static void end_either(const char *name, void *open, bool by_name) {
    if (by_name)
        tp_end(name);
    else
        tp_private_end_scope(open);
}

TEST_REPEATED(a_timer_that_outlasts_the_one_around_it_gets_its_whole_time, 2) {
    start();
    for (int i = 0; i < 3; i++) {
        void *pack = tp_private_begin_text("pack");
        pass_ms(5);
        void *send = tp_private_begin_text("send");
        pass_ms(1);
        end_either("pack", pack, _i);
        pass_ms(19);
        end_either("send", send, _i);
        pass_ms(100);
    }
    const tpi_profile *p = snapshot();
    double seconds = 0;
    ck_assert_uint_eq(timer_at(p, "pack/send")->calls, 3);
    assert_ms(timer_at(p, "pack/send")->inclusive.max, 60);
    assert_ms(timer_at(p, "pack")->exclusive.max, 15);
    assert_ms(flat_row(&p->flat, "send")->exclusive.max, 60);
    ck_assert_int_eq(tp_timer_totals("send", NULL, &seconds), TP_OK);
    assert_ms(seconds, 60);
    assert_contains(finding_at(p, "pack/send"), "\"send\" outlasted");
    ck_assert_str_eq(finding_at(p, "pack"), "");
}

TEST(a_timer_whose_end_never_comes_is_marked_in_the_report_and_never_folded) {
    tpi_text text = {0};
    start();
    TP_BEGIN("main");
    for (int i = 0; i < 2; i++) {
        TP_SCOPE(i ? "small" : "smaller");
    }
    pass_ms(100);
    TP_BEGIN("lost");
    TP_END("main");
    assert_contains(finding_at(snapshot(), "main/lost"), "may be too short");
    ck_assert(
        tpi_report_text(snapshot(), &(tpi_report_options){.tree = true, .threshold = 1}, &text));
    assert_contains(text.data, "\n1. \"lost\" was still open");
    assert_contains(text.data, "─ lost ! ");
    tpi_text_cut(&text, 0);
    ck_assert(
        tpi_report_text(snapshot(), &(tpi_report_options){.tree = true, .filter = "small"}, &text));
    assert_lacks(text.data, "lost");
    tpi_text_release(&text);
}

TEST(right_nesting_and_a_new_run_have_no_finding) {
    start();
    TP_BEGIN("outer");
    TP_BEGIN("inner");
    TP_END("outer");
    tp_finalize();
    start();
    for (int i = 0; i < 2; i++) {
        TP_SCOPE("outer");
        TP_SCOPE("inner");
    }
    ck_assert_uint_eq(snapshot()->finding_count, 0);
}

TEST(one_end_too_many_marks_the_timer) {
    start();
    TP_BEGIN("io");
    TP_END("io");
    TP_END("io");
    assert_contains(finding_at(snapshot(), "io"), "more ends than begins");
}

static void end_scope(int number) {
    (void)number;
    pass_ms(2);
    tp_private_end_scope(scope);
    pass_ms(50);
}

TEST(a_scope_that_another_thread_ends_stops_there_and_takes_no_later_timer) {
    start();
    for (int i = 0; i < 3; i++) {
        scope = tp_private_begin_text("job");
        on_threads(1, end_scope);
        assert_ms(timer_at(snapshot(), "job")->inclusive.max, 2 * (i + 1));
        ck_assert_uint_eq(snapshot()->open_count, 0);
        TP_SCOPE("after");
        pass_ms(10);
    }
    const tpi_profile *p = snapshot();
    ck_assert_uint_eq(p->timer_count, 2);
    assert_ms(timer_at(p, "job")->inclusive.max, 6);
    assert_ms(timer_at(p, "after")->inclusive.max, 30);
    assert_contains(finding_at(p, "job"), "another thread");
    ck_assert_uint_eq(count_of(captured_stderr(), "\n"), 1);
    ck_assert(!(tpi_detours & TPI_DETOUR_TIMERS));
}

TEST(a_moved_scope_below_an_open_timer_is_left_when_that_ends) {
    start();
    TP_BEGIN("main");
    scope = tp_private_begin_text("job");
    TP_BEGIN("wait");
    on_threads(1, end_scope);
    TP_END("wait");
    TP_END("main");
    const tpi_profile *p = snapshot();
    assert_ms(timer_at(p, "main/job")->inclusive.max, 2);
    assert_ms(timer_at(p, "main/job/wait")->inclusive.max, 52);
    ck_assert_uint_eq(p->finding_count, 1);
    ck_assert_uint_eq(p->open_count, 0);
}

static void end_by_name(int number) {
    (void)number;
    TP_END("job");
}

static void leave_open(int number) {
    (void)number;
    TP_BEGIN("abandoned");
}

TEST(an_end_by_name_on_another_thread_and_a_threads_end_are_marked) {
    start();
    TP_BEGIN("job");
    on_threads(1, end_by_name);
    on_threads(1, leave_open);
    assert_contains(finding_at(snapshot(), "job"), "may be too long");
    assert_contains(finding_at(snapshot(), "abandoned"), "may be too short");
}
