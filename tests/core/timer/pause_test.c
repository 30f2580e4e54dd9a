#include "base/text.h"
#include "core/timer/pause.h"
#include "core/timer/timer.h"
#include "support/run.h"

#include <pthread.h>
#include <semaphore.h>

static void spend(const char *name, double ms) {
    tp_begin(name);
    pass_ms(ms);
    tp_end(name);
}

static void assert_timer(const tpi_profile *p, const char *path, uint64_t calls, double ms) {
    ck_assert_uint_eq(timer_at(p, path)->calls, calls);
    assert_ms(timer_at(p, path)->inclusive.max, ms);
}

TEST(a_pause_leaves_out_its_time_its_calls_and_its_steps) {
    start_fake_run("");
    TP_BEGIN("main");
    spend("step", 1);
    tp_step();
    tp_pause();
    spend("step", 10);
    spend("output", 20);
    tp_step();
    tp_resume();
    spend("step", 2);
    tp_step();
    TP_END("main");
    pass_ms(4);
    const tpi_profile *p = snapshot();
    assert_timer(p, "main", 1, 3);
    assert_timer(p, "main/step", 2, 3);
    ck_assert_ptr_null(find_timer(p, "main/output"));
    assert_ms(p->meta.seconds.max, 7);
    assert_ms(p->meta.untimed_seconds.max, 4);
    assert_ms(p->meta.left_out_seconds.max, 30);
    ck_assert_uint_eq(p->meta.steps, 2);
    long long calls = 0;
    double seconds = 0;
    tp_timer_totals("step", &calls, &seconds);
    ck_assert_int_eq(calls, 2);
    assert_ms(seconds, 3);
}

TEST(a_report_during_a_pause_shows_the_moment_of_the_pause_and_says_so) {
    start_fake_run("tiny_profiler.output_file = report");
    TP_BEGIN("main");
    pass_ms(5);
    tp_pause();
    pass_ms(50);
    tp_pause();
    pass_ms(50);
    assert_timer(snapshot(), "main", 1, 5);
    assert_ms(snapshot()->meta.seconds.max, 5);
    tp_finalize();
    assert_contains(read_file("report"), "left 100 ms out");
}

TEST(a_timer_that_began_in_a_pause_counts_from_the_resume) {
    start_fake_run("");
    spend("loop", 1);
    tp_pause();
    spend("loop", 10);
    TP_BEGIN("loop");
    pass_ms(10);
    tp_resume();
    tp_resume();
    spend("step", 2);
    TP_END("loop");
    assert_timer(snapshot(), "loop", 2, 3);
    assert_timer(snapshot(), "loop/step", 1, 2);
}

static void spend_on_a_thread(int number) {
    spend("worker", 1 + number);
}

TEST(a_reset_keeps_only_open_timers_and_live_blocks) {
    start_fake_run("");
    tp_arena *arena = tp_arena_default();
    TP_BEGIN("main");
    TP_BEGIN("setup");
    pass_ms(10);
    tp_arena_free(arena, tp_arena_alloc(arena, 900 * KIB));
    void *kept = tp_arena_alloc(arena, 100 * KIB);
    TP_END("setup");
    on_threads(1, spend_on_a_thread);
    tp_step();
    tp_reset();
    spend("step", 2);
    const tpi_profile *p = snapshot();
    assert_timer(p, "main", 1, 2);
    assert_timer(p, "main/step", 1, 2);
    ck_assert_uint_eq(timer_at(p, "main/setup")->calls, 0);
    ck_assert_ptr_null(find_timer(p, "worker"));
    ck_assert_uint_eq(p->meta.threads, 1);
    ck_assert_uint_eq(p->meta.steps, 0);
    assert_ms(p->meta.seconds.max, 2);
    assert_ms(p->meta.left_out_seconds.max, 11);
    ck_assert_double_eq(site_at(p, "default", "main/setup")->usage.peak_bytes.max, 100 * KIB);
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_PEAK_BYTES), 100 * KIB);
    tp_arena_free(arena, kept);
}

TEST(a_paused_run_stays_paused_after_a_reset_and_the_next_run_does_not) {
    start_fake_run("");
    TP_BEGIN("main");
    pass_ms(1);
    tp_pause();
    tp_reset();
    pass_ms(10);
    assert_timer(snapshot(), "main", 0, 0);
    tp_resume();
    pass_ms(2);
    assert_timer(snapshot(), "main", 1, 2);
    tp_pause();
    tp_finalize();
    tp_pause();
    start_fake_run("");
    spend("main", 3);
    assert_timer(snapshot(), "main", 1, 3);
    ck_assert(!snapshot()->meta.left_out_seconds.measured);
}

static sem_t has_begun, may_end;

static void *wait_in_timer(void *unused) {
    TP_SCOPE("worker");
    sem_post(&has_begun);
    sem_wait(&may_end);
    return unused;
}

TEST_REPEATED(a_pause_reaches_another_thread_also_if_that_ends_in_it, 2) {
    pthread_t thread;
    start_fake_run("");
    sem_init(&has_begun, 0, 0);
    sem_init(&may_end, 0, 0);
    pthread_create(&thread, NULL, wait_in_timer, NULL);
    sem_wait(&has_begun);
    pass_ms(1);
    tp_pause();
    pass_ms(10);
    if (_i)
        tp_resume();
    pass_ms(2);
    sem_post(&may_end);
    pthread_join(thread, NULL);
    tp_resume();
    on_threads(1, spend_on_a_thread);
    ck_assert_uint_eq(timer_at(snapshot(), "worker")->calls, 2);
    assert_ms(timer_at(snapshot(), "worker")->inclusive.max, _i ? 3 : 1);
    assert_ms(timer_at(snapshot(), "worker")->inclusive.min, 1);
}

static void log_begin(void *log, const tp_event *event) {
    tpi_printf(log, "+%s", event->name);
}

static void log_end(void *log, const tp_event *event) {
    tpi_printf(log, "-%s", event->name);
}

TEST(hooks_see_no_timer_that_began_in_a_pause_and_every_end_of_the_others) {
    char seen[64];
    tpi_text log = tpi_text_in(seen, sizeof seen);
    tp_hooks hooks = TP_HOOKS_INIT;
    hooks.begin = log_begin;
    hooks.end = log_end;
    hooks.user = &log;
    start_fake_run("");
    tp_hooks_add(&hooks);
    TP_BEGIN("a");
    tp_pause();
    TP_END("a");
    TP_BEGIN("b");
    tp_resume();
    spend("c", 1);
    TP_END("b");
    ck_assert_str_eq(seen, "+a-a+c-c");
}

TEST(a_section_loses_its_pauses_and_what_came_before_a_reset) {
    start_fake_run("");
    int64_t early = tpi_unpaused_now();
    pass_ms(100);
    tp_reset();
    pass_ms(1);
    int64_t late = tpi_unpaused_now();
    pass_ms(2);
    tp_pause();
    tpi_section_add("within", tpi_unpaused_now());
    pass_ms(10);
    tp_resume();
    pass_ms(4);
    tpi_section_add("early", early);
    tpi_section_add("late", late);
    assert_timer(snapshot(), "early", 1, 7);
    assert_timer(snapshot(), "late", 1, 6);
    ck_assert_ptr_null(find_timer(snapshot(), "within"));
}

static void time_or_switch(int number) {
    for (int i = 0; i < 2000; i++) {
        TP_SCOPE("outer");
        TP_SCOPE("inner");
        if (number == 0)
            (i % 3 == 0 ? tp_pause : i % 3 == 1 ? tp_reset : tp_resume)();
    }
}

TEST(other_threads_may_go_on_timing) {
    start_run("");
    on_threads(3, time_or_switch);
    tp_resume();
    tp_reset();
    TP_SCOPE("outer");
    ck_assert_uint_eq(timer_at(snapshot(), "outer")->calls, 1);
    ck_assert_ptr_null(find_timer(snapshot(), "outer/inner"));
}
