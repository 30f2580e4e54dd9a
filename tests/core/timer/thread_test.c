#include "base/clock.h"
#include "core/timer/thread.h"
#include "core/timer/timer.h"
#include "support/run.h"

static const tp_path *parent;
static int work_ms;

static void work(int number) {
    (void)number;
    TP_SCOPE("work");
    pass_ms(work_ms);
}

static void adopt_and_work(int number) {
    tp_adopt_begin(parent);
    work(number);
    tp_adopt_end();
}

TEST(ended_threads_keep_their_figures_and_show_the_imbalance) {
    start_fake_run("");
    TP_SCOPE("main");
    parent = tp_current_path();
    for (work_ms = 1; work_ms <= 16; work_ms *= 4)
        on_threads(1, adopt_and_work);
    const tpi_profile *p = snapshot();
    const tpi_timer *t = timer_at(p, "main/work");
    ck_assert_uint_eq(t->threads, 3);
    assert_ms(t->inclusive.min, 1);
    assert_ms(t->inclusive.avg, 7);
    assert_ms(t->inclusive.max, 16);
    /* Other threads' children take nothing from it. */
    assert_ms(timer_at(p, "main")->exclusive.max, 21);
    ck_assert_uint_eq(timer_at(p, "main")->threads, 1);
    ck_assert_uint_eq(p->meta.threads, 4);
    ck_assert_uint_eq(p->flat.count, 1);
}

TEST(threads_add_their_calls_and_keep_the_longest_in_any_order) {
    start_fake_run("");
    for (work_ms = 16; work_ms; work_ms /= 4)
        on_threads(1, work);
    ck_assert_uint_eq(timer_at(snapshot(), "work")->calls, 3);
    assert_ms(timer_at(snapshot(), "work")->inclusive.max, 16);
}

static double untimed_seconds;

static void work_and_look(int number) {
    work(number);
    untimed_seconds = snapshot()->meta.untimed_seconds.max;
}

TEST(another_threads_timers_take_nothing_from_the_untimed_time) {
    start_fake_run("");
    work_ms = 3;
    on_threads(1, work_and_look);
    assert_ms(untimed_seconds, 3);
}

TEST(a_section_adds_up_its_calls_since_the_run_began) {
    pass_ms(0);
    int64_t before = tpi_clock_now();
    pass_ms(50);
    start_fake_run("");
    pass_ms(2);
    tpi_section_add("io", before);
    int64_t since = tpi_clock_now();
    pass_ms(3);
    tpi_section_add("io", since);
    pass_ms(50);
    const tpi_timer *io = timer_at(snapshot(), "io");
    ck_assert(io->calls == 2 && io->threads == 1 && io->exclusive.max == 0);
    assert_ms(io->inclusive.max, 5);
}

TEST(a_thread_that_adopts_nothing_starts_at_the_top) {
    start_fake_run("");
    TP_SCOPE("main");
    on_threads(1, work);
    ck_assert_uint_eq(timer_at(snapshot(), "work")->calls, 1);
}

TEST(a_task_run_inside_another_timer_sits_under_the_parent_that_it_adopted) {
    start_fake_run("");
    TP_BEGIN("spawn");
    parent = tp_current_path();
    TP_END("spawn");
    TP_BEGIN("wait");
    work_ms = 3;
    adopt_and_work(0);
    pass_ms(1);
    TP_END("wait");
    const tpi_profile *p = snapshot();
    assert_ms(timer_at(p, "spawn/work")->inclusive.max, 3);
    assert_ms(timer_at(p, "spawn")->exclusive.max, 0);
    assert_ms(timer_at(p, "wait")->exclusive.max, 1);
    ck_assert_ptr_null(tp_current_path());
}

static void leave_open(int number) {
    (void)number;
    TP_BEGIN("left open");
    pass_ms(2);
}

TEST(a_timer_left_open_ends_with_its_thread) {
    start_fake_run("");
    on_threads(1, leave_open);
    pass_ms(50);
    on_threads(1, work);
    const tpi_profile *p = snapshot();
    assert_ms(timer_at(p, "left open")->inclusive.max, 2);
    ck_assert_ptr_nonnull(find_timer(p, "work"));
}

TEST(records_of_ended_threads_are_used_again) {
    start_fake_run("");
    for (int i = 0; i < 200; i++)
        on_threads(4, work);
    int records = 0;
    for (const tpi_thread *thread = tpi_threads; thread; thread = thread->next)
        records++;
    ck_assert_int_le(records, 5);
    ck_assert_uint_eq(timer_at(snapshot(), "work")->threads, 800);
}

static void work_under_a_new_name(int number) {
    static int serial;
    char name[16];
    tpi_format(name, sizeof name, "worker %d", serial++);
    TP_SCOPE(name);
    work(number);
}

TEST(a_thread_does_not_pay_for_the_timers_of_all_that_ended_before_it) {
    start_fake_run("");
    for (int i = 0; i < 400; i++)
        on_threads(1, work_under_a_new_name);
    int nodes = 0;
    for (const tpi_thread *thread = tpi_threads; thread; thread = thread->next)
        for (const tpi_node *node = thread->newest; node; node = node->older)
            nodes++;
    ck_assert_int_le(nodes, 120);
    const tpi_profile *p = snapshot();
    ck_assert_uint_eq(p->timer_count, 800);
    ck_assert_uint_eq(timer_at(p, "worker 0/work")->calls, 1);
    ck_assert_uint_eq(timer_at(p, "worker 399/work")->calls, 1);
}

TEST(a_task_run_inside_another_of_the_same_path_is_not_counted_twice) {
    start_fake_run("");
    TP_BEGIN("main");
    parent = tp_current_path();
    TP_BEGIN("work");
    pass_ms(1);
    work_ms = 3;
    adopt_and_work(0);
    TP_END("work");
    TP_END("main");
    pass_ms(10);
    const tpi_timer *t = timer_at(snapshot(), "main/work");
    ck_assert_uint_eq(t->calls, 2);
    assert_ms(t->inclusive.max, 4);
    assert_ms(t->exclusive.max, 4);
}
