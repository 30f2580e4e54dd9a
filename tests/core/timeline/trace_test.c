/* The timeline's arithmetic, on the fake clock, and its threads. */
#include "base/clock.h"
#include "base/memory.h"
#include "core/hooks/hooks.h"
#include "core/timeline/timeline.h"
#include "support/run.h"

#include <errno.h>
#include <jansson.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define TRACE "tiny_profiler.trace_file = t.json\n"

static json_t *load(void) {
    static json_t *file;
    json_error_t error;
    json_decref(file);
    file = json_load_file("t.json", 0, &error);
    ck_assert_msg(file, "%s", error.text);
    return json_object_get(file, "traceEvents");
}

static double number(const json_t *event, const char *key) {
    return json_number_value(json_object_get(event, key));
}

static const char *word(const json_t *event, const char *key) {
    return json_string_value(json_object_get(event, key));
}

/* Spans as NAME[begin,end], with ~ if clipped, and counters as NAME=bytes@time, in milliseconds. */
static const char *events(const char *phase) {
    static char text[4096];
    size_t i, used = 0;
    const json_t *event, *all = load();
    text[0] = '\0';
    json_array_foreach(all, i, event) {
        const json_t *args = json_object_get(event, "args");
        double begin = number(event, "ts") / 1e3, end = begin + number(event, "dur") / 1e3;
        if (strcmp(word(event, "ph"), phase) != 0)
            continue;
        if (*phase == 'X')
            used += snprintf(text + used, sizeof text - used, "%s%s[%g,%g] ", args ? "~" : "",
                             word(event, "name"), begin, end);
        else
            used += snprintf(text + used, sizeof text - used, "%s=%g@%g ", word(event, "name"),
                             number(args, "live_bytes"), begin);
    }
    return text;
}

/* As a reader sees it: in doubles, track by track. Gives the number of spans. */
static size_t assert_well_nested(void) {
    double ends[TPI_MAX_DEPTH], track = 0;
    size_t i, depth = 0, spans = 0, faults = 0;
    const json_t *event, *all = load();
    json_array_foreach(all, i, event) {
        if (*word(event, "ph") != 'X')
            continue;
        double begin = number(event, "ts"), end = begin + number(event, "dur");
        while (depth && (number(event, "tid") != track || ends[depth - 1] <= begin))
            depth--;
        faults += end < begin || (depth && end > ends[depth - 1]);
        track = number(event, "tid");
        ends[depth++] = end;
        spans++;
    }
    ck_assert_uint_eq(faults, 0);
    return spans;
}

static void step_after_ms(double milliseconds) {
    pass_ms(milliseconds);
    tp_step();
}

TEST(timers_that_cross_either_edge_of_the_window_are_clipped) {
    start_fake_run(TRACE "tiny_profiler.trace_steps = 2 3");
    tp_begin("main");
    tp_begin("before");
    tp_end("before");
    tp_begin("early");
    step_after_ms(10);
    pass_ms(1);
    tp_end("early");
    tp_begin("whole");
    step_after_ms(9);
    tp_end("whole");
    tp_begin("late");
    step_after_ms(10);
    pass_ms(5);
    tp_begin("after");
    tp_finalize();
    ck_assert_str_eq(events("X"), "~main[10,30] ~early[10,11] whole[11,20] ~late[20,30] ");
}

static pthread_barrier_t barrier;

static void *wait_in_a_timer(void *unused) {
    TP_SCOPE("waiting");
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

TEST_REPEATED(a_thread_that_is_silent_all_through_the_window_is_not_lost, 2) {
    pthread_t thread;
    start_fake_run(TRACE "tiny_profiler.trace_steps = 2");
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, wait_in_a_timer, NULL);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < 3; i++)
        step_after_ms(10);
    if (_i)
        tp_finalize();
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
    tp_finalize();
    ck_assert_str_eq(events("X"), "~waiting[10,20] ");
}

TEST(a_counter_starts_from_what_was_live_before_the_window_and_the_run) {
    tpi_clock_fake_advance(0);
    tp_arena *arena = tp_arena_create("a");
    void *old = tp_arena_alloc(arena, 100);
    start_fake_run(TRACE "tiny_profiler.trace_steps = 2 2");
    tp_arena_alloc(arena, 20);
    step_after_ms(1);
    pass_ms(1);
    tp_arena_free(arena, old);
    step_after_ms(1);
    tp_arena_alloc(arena, 3);
    tp_finalize();
    ck_assert_str_eq(events("C"), "a=120@1 a=20@2 a=20@3 ");
}

TEST_REPEATED(spans_that_end_together_stay_nested_in_a_readers_doubles, 2) {
    uint64_t seed = 1;
    tpi_trace_totals totals;
    start_fake_run(TRACE);
    for (int i = 0; i < 5000; i++) {
        for (int depth = 0; depth < 4; depth++) {
            tpi_clock_fake_advance((int64_t)random_below(&seed, 100000));
            tp_begin("t");
        }
        tpi_clock_fake_advance((int64_t)random_below(&seed, 100000));
        for (int depth = 0; depth < 4; depth++)
            tp_end("t");
    }
    tpi_trace_write(&(tpi_trace_file){.path = "t.json", .host = "", .in_job = _i}, &totals);
    ck_assert_uint_eq(assert_well_nested(), 20000);
}

TEST(a_writer_that_runs_out_of_time_counts_the_rest_and_closes_the_file) {
    tpi_trace_totals totals;
    start_run(TRACE);
    tp_begin("main");
    for (int i = 0; i < 5000; i++) {
        TP_SCOPE("t");
    }
    tpi_trace_write(&(tpi_trace_file){.path = "t.json", .host = "", .patience = 1e-9}, &totals);
    ck_assert_uint_gt(totals.unwritten, 0);
    ck_assert_uint_eq(assert_well_nested() + totals.unwritten, 5001);
}

static tpi_trace_totals write_trace(void) {
    tpi_trace_totals totals;
    ck_assert_int_eq(tpi_trace_write(&(tpi_trace_file){.path = "t.json", .host = ""}, &totals), 0);
    return totals;
}

/* 4 KiB are 168 records, and the first names the thread. */
TEST(full_memory_keeps_the_first_spans_and_counts_the_rest) {
    start_run(TRACE "tiny_profiler.trace_memory = 4KiB");
    for (int i = 0; i < 200; i++) {
        TP_SCOPE("t");
    }
    ck_assert_uint_eq(write_trace().dropped, 33);
    ck_assert_uint_eq(assert_well_nested(), 167);
}

TEST(spans_past_the_deepest_level_are_counted_as_dropped) {
    start_run(TRACE);
    for (int depth = 0; depth < TPI_MAX_DEPTH + 2; depth++)
        tpi_hooks_begin("t", tpi_clock_now());
    ck_assert_uint_eq(write_trace().dropped, 2);
    ck_assert_uint_eq(assert_well_nested(), TPI_MAX_DEPTH);
}

TEST(steps_are_marked_with_their_numbers) {
    start_fake_run(TRACE "tiny_profiler.trace_steps = 2 3");
    for (int i = 0; i < 4; i++)
        step_after_ms(10);
    tp_finalize();
    ck_assert_str_eq(events("i"), "step 2=0@20 step 3=0@30 ");
}

static void end_inner(void *user, const tp_event *event) {
    (void)user, (void)event;
    tp_end("inner");
}

TEST(a_timer_ended_inside_a_hook_ends_with_its_parent) {
    start_fake_run(TRACE);
    tp_hooks_add(&(tp_hooks){.size = sizeof(tp_hooks), .step = end_inner});
    tp_begin("outer");
    tp_begin("inner");
    step_after_ms(1);
    pass_ms(1);
    tp_end("outer");
    pass_ms(1);
    tp_finalize();
    ck_assert_str_eq(events("X"), "outer[0,2] inner[0,2] ");
}

static void one_task(int number) {
    (void)number;
    TP_SCOPE("task");
}

TEST(brief_threads_share_their_memory) {
    start_run(TRACE "tiny_profiler.trace_memory = 32KiB");
    for (int i = 0; i < 300; i++)
        on_threads(1, one_task);
    tp_finalize();
    ck_assert_uint_eq(assert_well_nested(), 300);
}

enum { WORKERS = 3, ROUNDS = 3000 };
static int finished;

static void work_or_flush(int number) {
    for (int i = 0; number < WORKERS && i < ROUNDS; i++) {
        TP_SCOPE("outer");
        TP_SCOPE("inner");
        tp_arena_free(tp_arena_default(), tp_arena_alloc(tp_arena_default(), 8));
        tp_step();
    }
    __atomic_add_fetch(&finished, 1, __ATOMIC_RELAXED);
    while (number == WORKERS && __atomic_load_n(&finished, __ATOMIC_RELAXED) <= WORKERS) {
        tp_flush();
        assert_well_nested();
    }
}

TEST(a_flush_beside_working_threads_is_well_nested) {
    start_run(TRACE "tiny_profiler.trace_steps = 100 5000");
    on_threads(WORKERS + 1, work_or_flush);
    tp_finalize();
    ck_assert_uint_ge(assert_well_nested(), (size_t)2 * (4900 - 2 * WORKERS));
}

TEST_REPEATED(a_refusal_of_memory_is_an_error_or_a_counted_drop, 8) {
    tpi_trace_totals totals;
    start_run("");
    one_task(0);
    tpi_memory_fail_at(_i + 1);
    if (tpi_trace_start(MIB, (tpi_step_window){0}) != TP_OK) {
        assert_contains(tp_last_error(), "memory");
        return;
    }
    one_task(0);
    int error = tpi_trace_write(&(tpi_trace_file){.path = "t.json", .host = ""}, &totals);
    tpi_memory_fail_at(0);
    if (error)
        ck_assert(error == ENOMEM && access("t.json", F_OK) != 0);
    else
        ck_assert_uint_eq(assert_well_nested() + totals.dropped, 1);
}
