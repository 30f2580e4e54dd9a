/* The hooks, through the public interface. */
#include "support/run.h"

#include <errno.h>
#include <stdio.h>

static char heard[4096];
static tp_event last;

static void note(const char *user, char sign, const tp_event *event) {
    size_t length = strlen(heard);
    snprintf(heard + length, sizeof heard - length, "%s%c%s ", user, sign, event->name);
    last = *event;
}

#define NOTING(function, sign)                                                                     \
    static void function(void *user, const tp_event *event) {                                      \
        note(user, sign, event);                                                                   \
    }
NOTING(on_begin, '>')
NOTING(on_end, '<')
NOTING(on_alloc, '+')
NOTING(on_free, '-')
NOTING(on_step, '|')

static tp_hooks noting(const char *user) {
    return (tp_hooks){sizeof(tp_hooks), (void *)user, on_begin, on_end, on_alloc, on_free, on_step};
}

static tp_hooks listen_as(const char *user) {
    tp_hooks hooks = noting(user);
    ck_assert_int_eq(tp_hooks_add(&hooks), TP_OK);
    return hooks;
}

static void one_timer(const char *name) {
    tp_begin(name);
    tp_end(name);
}

TEST(an_event_has_the_time_the_step_and_the_block) {
    start_fake_run("");
    listen_as("");
    pass_ms(3);
    tp_step();
    ck_assert_int_eq(last.step, 1);
    pass_ms(2);
    TP_BEGIN("solve");
    assert_ms(last.time, 5);
    void *block = tp_arena_alloc(tp_arena_default(), 24);
    ck_assert(last.block == block && last.bytes == 24 && last.step == 1);
    tp_arena_free(tp_arena_default(), block);
    ck_assert(last.block == block && last.bytes == 24);
    TP_END("solve");
    ck_assert_str_eq(heard, "| >solve +default -default <solve ");
}

TEST(several_sets_nest_and_each_can_be_removed) {
    start_run("");
    tp_hooks first = listen_as("1");
    listen_as("2");
    one_timer("a");
    ck_assert_int_eq(tp_hooks_remove(&first), TP_OK);
    ck_assert_int_eq(tp_hooks_remove(&first), TP_NOT_FOUND);
    one_timer("b");
    ck_assert_str_eq(heard, "1>a 2>a 2<a 1<a 2>b 2<b ");
}

TEST(a_set_sees_no_end_without_its_begin) {
    start_run("");
    tp_hooks hooks = listen_as("");
    tp_begin("a");
    tp_hooks_remove(&hooks);
    tp_begin("b");
    tp_hooks_add(&hooks);
    tp_end("b");
    tp_end("a");
    ck_assert_str_eq(heard, ">a ");
}

TEST(wrong_nesting_is_repaired_before_hooks_see_it) {
    capture_stderr();
    listen_as("");
    start_run("");
    tp_begin("a");
    tp_begin("b");
    tp_end("a");
    tp_end("b");
    tp_begin("c");
    tp_finalize();
    ck_assert_str_eq(heard, ">a >b <b <a >c <c ");
}

TEST(realloc_and_reset_send_every_block) {
    listen_as("");
    start_run("");
    tp_arena *arena = tp_arena_create("a");
    tp_arena_realloc(arena, tp_arena_alloc(arena, 8), 16);
    tp_arena_alloc(arena, MIB);
    tp_arena_reset(arena);
    ck_assert_str_eq(heard, "+a -a +a +a -a -a ");
}

TEST(nothing_is_heard_outside_a_run_or_with_the_profiler_off) {
    listen_as("");
    one_timer("before");
    start_run("tiny_profiler.enabled = false");
    one_timer("off");
    tp_arena_alloc(tp_arena_default(), 8);
    tp_step();
    tp_finalize();
    start_run("tiny_profiler.memprof_enabled = false");
    one_timer("on");
    tp_arena_alloc(tp_arena_default(), 8);
    tp_finalize();
    one_timer("after");
    ck_assert_str_eq(heard, ">on <on ");
}

static int entries;

static void use_the_library(void *user, const tp_event *event) {
    (void)event;
    entries++;
    TP_SCOPE("in the hook");
    tp_arena_free(user, tp_arena_alloc(user, 8));
    tp_arena_stat(user, TP_STAT_LIVE_BYTES);
    tp_hooks other = listen_as("");
    tp_hooks_remove(&other);
    tp_step();
    tp_flush();
    errno = EDOM;
}

TEST(a_hook_that_calls_the_library_neither_recurses_nor_deadlocks) {
    start_run("");
    tp_arena *arena = tp_arena_create("a");
    tp_hook hook = use_the_library;
    tp_hooks_add(&(tp_hooks){sizeof(tp_hooks), arena, hook, hook, hook, hook, hook});
    errno = 0;
    one_timer("t");
    ck_assert_int_eq(errno, 0);
    tp_arena_free(arena, tp_arena_alloc(arena, 8));
    tp_arena_alloc(arena, 8);
    tp_arena_reset(arena);
    tp_step();
    ck_assert_int_eq(entries, 7);
    ck_assert_str_eq(heard, "");
    ck_assert_uint_eq(flat_row(&snapshot()->flat, "in the hook")->calls, 7);
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_LIVE_BYTES), 0);
}

TEST(a_struct_from_an_older_or_newer_header_is_accepted) {
    start_run("");
    tp_hooks older = noting("old");
    older.size = offsetof(tp_hooks, end);
    struct {
        tp_hooks known;
        tp_hook unknown;
    } newer = {noting("new"), on_step};
    newer.known.size = sizeof newer;
    ck_assert_int_eq(tp_hooks_add(&older), TP_OK);
    ck_assert_int_eq(tp_hooks_add(&newer.known), TP_OK);
    one_timer("t");
    ck_assert_str_eq(heard, "old>t new>t new<t ");
}

TEST(misuse_and_a_33rd_set_are_refused) {
    ck_assert_int_eq(tp_hooks_add(NULL), TP_BAD_CALL);
    ck_assert_int_eq(tp_hooks_add(&(tp_hooks){0}), TP_BAD_CALL);
    assert_contains(tp_last_error(), "TP_HOOKS_INIT");
    tp_hooks hooks = noting("");
    for (int i = 0; i < 32; i++)
        listen_as("");
    ck_assert_int_eq(tp_hooks_add(&hooks), TP_OVER_LIMIT);
    tp_hooks_remove(&hooks);
    ck_assert_int_eq(tp_hooks_add(&hooks), TP_OK);
}

enum { ROUNDS = 20000, TIMING_THREADS = 3 };
static long begins, ends;

static void count_begin(void *user, const tp_event *event) {
    (void)event;
    __atomic_add_fetch(&begins, user != NULL, __ATOMIC_RELAXED);
}

static void count_end(void *user, const tp_event *event) {
    (void)event;
    __atomic_add_fetch(&ends, user != NULL, __ATOMIC_RELAXED);
}

static void time_or_change(int number) {
    tp_hooks passing = {.size = sizeof passing, .begin = count_begin, .end = count_end};
    for (int i = 0; i < ROUNDS; i++) {
        if (number < TIMING_THREADS)
            one_timer("t");
        else
            (i % 2 ? tp_hooks_remove : tp_hooks_add)(&passing);
    }
}

TEST(a_set_misses_nothing_while_another_comes_and_goes) {
    start_run("");
    tp_hooks_add(&(tp_hooks){sizeof(tp_hooks), &begins, .begin = count_begin, .end = count_end});
    on_threads(TIMING_THREADS + 1, time_or_change);
    ck_assert_int_eq(begins, (long)TIMING_THREADS * ROUNDS);
    ck_assert_int_eq(ends, begins);
}
