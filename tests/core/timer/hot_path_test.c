/* A timer's first call takes the slow path. These tests make many, in each way that users can. */
#include "base/clock.h"
#include "core/hooks/hooks.h"
#include "core/timer/reading.h"
#include "core/timer/thread.h"
#include "support/run.h"

static void by_scope(double ms) {
    TP_SCOPE("work");
    pass_ms(ms);
}

static void by_literal(double ms) {
    TP_BEGIN("work");
    pass_ms(ms);
    TP_END("work");
}

static void by_text(double ms) {
    char name[] = "work";
    tp_begin(name);
    pass_ms(ms);
    tp_end(name);
}

static void by_scope_of_text(double ms) {
    char name[] = "work";
    TP_SCOPE(name);
    pass_ms(ms);
}

static void (*const ways[])(double) = {by_scope, by_literal, by_text, by_scope_of_text};
enum { PLAIN, LEADER, OBSERVED, KINDS };

/* The main thread of an OpenMP program, and a machine without a counter, have paths of their own.
 */
static void start_as(int kind) {
    start_fake_run("");
    if (kind == LEADER)
        tpi_thread_set_role(tpi_self, TPI_ROLE_LEADER);
    tpi_detour_set(TPI_DETOUR_SLOW_CLOCK, kind == OBSERVED);
}

TEST_REPEATED(every_call_adds_its_time_and_the_gaps_add_none, KINDS * 4) {
    capture_stderr();
    start_as(_i / 4);
    for (int step = 0; step < 2; step++) {
        TP_SCOPE("step");
        for (int ms = 1; ms <= 4; ms++) {
            ways[_i % 4](ms);
            pass_ms(100);
        }
    }
    const tpi_profile *p = snapshot();
    ck_assert_uint_eq(p->timer_count, 2);
    ck_assert_uint_eq(p->open_count, 0);
    ck_assert_uint_eq(timer_at(p, "step/work")->calls, 8);
    assert_ms(timer_at(p, "step/work")->inclusive.max, 20);
    assert_ms(timer_at(p, "step")->inclusive.max, 820);
    assert_ms(timer_at(p, "step")->exclusive.max, 800);
    ck_assert_str_eq(captured_stderr(), "");
}

TEST_REPEATED(a_later_call_is_the_open_timer_and_counts_up_to_now, KINDS) {
    start_as(_i);
    for (int call = 1; call <= 3; call++) {
        TP_SCOPE("work");
        pass_ms(2);
        const tpi_profile *p = snapshot();
        ck_assert_uint_eq(p->open_count, 1);
        assert_ms(timer_at(p, "work")->inclusive.max, 2 * call);
        if (_i == LEADER)
            ck_assert_ptr_eq(tpi_fork_node(), tpi_self->current);
    }
    ck_assert_ptr_eq(tpi_fork_node()->path, &tpi_top);
}

TEST_REPEATED(a_known_end_of_the_wrong_timer_is_still_repaired, 2) {
    capture_stderr();
    start_as(PLAIN);
    for (int round = 0; round < 3; round++) {
        TP_BEGIN("outer");
        TP_BEGIN("inner");
        pass_ms(1);
        if (_i)
            tp_end("outer");
        else
            TP_END("outer");
        pass_ms(10);
    }
    assert_ms(timer_at(snapshot(), "outer")->inclusive.max, 3);
}

TEST_REPEATED(an_add_on_gets_the_timers_own_clock_readings, KINDS) {
    static unsigned slot;
    start_as(_i);
    for (int call = 0; call < 300; call++) {
        void *scope = NULL;
        ck_assert_int_eq(tpi_timer_begin_reading(&slot, "call", &scope), tpi_clock_now());
        pass_ms(1);
        ck_assert_int_eq(tpi_timer_end_reading(scope), tpi_clock_now());
        pass_ms(10);
    }
    ck_assert_uint_eq(timer_at(snapshot(), "call")->calls, 300);
    assert_ms(timer_at(snapshot(), "call")->inclusive.max, 300);
}

static void count_event(void *count, const tp_event *event) {
    (void)event;
    ++*(int *)count;
}

TEST(hooks_that_come_later_see_a_timer_that_is_already_hot) {
    int events = 0;
    start_as(PLAIN);
    by_scope(1);
    by_scope(1);
    tp_hooks hooks = {sizeof hooks, &events, .begin = count_event, .end = count_event};
    ck_assert_int_eq(tp_hooks_add(&hooks), TP_OK);
    by_scope(1);
    ck_assert_int_eq(events, 2);
    assert_ms(timer_at(snapshot(), "work")->inclusive.max, 3);
}

static void work_as_openmp_worker(int number) {
    (void)number;
    by_scope(0);
    tpi_thread_set_role(tpi_self, TPI_ROLE_WORKER);
    by_scope(1);
    by_scope(2);
}

TEST(an_idle_worker_with_a_hot_timer_follows_the_main_thread) {
    start_as(LEADER);
    TP_SCOPE("step");
    on_threads(1, work_as_openmp_worker);
    assert_ms(timer_at(snapshot(), "step/work")->inclusive.max, 3);
}
