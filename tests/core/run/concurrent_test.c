/* Threads that really run at once. Under ThreadSanitizer these also look for races. */
#include "support/run.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 3, ROUNDS = 20000, SHARED_BLOCKS = 64 };

static tp_arena *arena;
static void *shared[SHARED_BLOCKS];
static int finished;
static void (*meanwhile)(void);

static void work(int number) {
    uint64_t seed = number;
    for (int i = 0; i < ROUNDS; i++) {
        char name[16];
        snprintf(name, sizeof name, "t%d", i / 100);
        TP_SCOPE("outer");
        TP_SCOPE(name);
        void *block = tp_arena_alloc(arena, random_below(&seed, i % 50 ? 5000 : 400000));
        void **slot = &shared[random_below(&seed, SHARED_BLOCKS)];
        tp_arena_free(arena, __atomic_exchange_n(slot, block, __ATOMIC_ACQ_REL));
    }
    __atomic_add_fetch(&finished, 1, __ATOMIC_RELAXED);
}

static void work_or_watch(int number) {
    if (number < WORKERS)
        work(number);
    else
        do
            meanwhile();
        while (__atomic_load_n(&finished, __ATOMIC_RELAXED) < WORKERS);
}

static void run_beside(void (*action)(void), const char *params) {
    ck_assert_int_eq(start_run(params), TP_OK);
    arena = tp_arena_create("a");
    meanwhile = action;
    on_threads(WORKERS + 1, work_or_watch);
    for (int i = 0; i < SHARED_BLOCKS; i++)
        tp_arena_free(arena, shared[i]);
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_LIVE_BYTES), 0);
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_FREES), WORKERS * ROUNDS);
}

static void flush_and_check(void) {
    const tpi_profile *p = snapshot();
    bool sane = tp_flush() == TP_OK;
    for (size_t i = 0; i < p->timer_count; i++) {
        const tpi_timer *t = &p->timers[i];
        sane &= t->exclusive.min >= 0 && t->exclusive.max <= t->inclusive.max &&
                t->inclusive.max <= p->meta.seconds.max;
    }
    if (!sane)
        ck_abort_msg("a flush failed, or a time is negative or longer than the run");
}

TEST_REPEATED(flushing_while_others_time_and_allocate_loses_nothing, 3) {
    const char *params[] = {
        "tiny_profiler.profile_file = p.json", "tiny_profiler.allocator = system",
        "tiny_profiler.arena.a.limit = 1GB tiny_profiler.arena.a.release_threshold = 1MB"};
    run_beside(flush_and_check, params[_i]);
    ck_assert_uint_eq(timer_at(snapshot(), "outer")->calls, WORKERS * ROUNDS);
    tp_finalize();
}

static void read_figures(void) {
    tp_arena_stat(arena, TP_STAT_RESIDENT_BYTES);
    tp_arena_stat(arena, TP_STAT_AVG_BYTES);
    tp_set_label("phase", "busy");
    usleep(500);
}

TEST(checkpoints_are_saved_while_threads_run) {
    run_beside(read_figures,
               "tiny_profiler.profile_file = p.json tiny_profiler.checkpoint_seconds = 0.002");
    while (access("p.json", F_OK) != 0)
        usleep(1000);
    assert_contains(read_file("p.json"), "\"checkpoint\"");
    tp_finalize();
    assert_contains(read_file("p.json"), "\"finalize\"");
}

static void finalize_early(void) {
    usleep(2000);
    tp_finalize();
}

TEST(finalize_is_safe_while_other_threads_run) {
    run_beside(finalize_early, "");
}

/* The sanitizers' own allocators can deadlock in a child. */
#ifndef TESTS_SANITIZED
static void fork_and_allocate(void) {
    pid_t child = fork();
    if (child == 0) {
        TP_SCOPE("child");
        void *small = tp_arena_alloc(arena, 10), *large = tp_arena_alloc(arena, MIB);
        _exit(!small || !large || tp_flush() || tp_finalize() ||
              !tp_arena_stat(arena, TP_STAT_LIVE_BYTES));
    }
    int status = -1;
    if (waitpid(child, &status, 0) != child || status != 0)
        ck_abort_msg("the child failed: %d", status);
}

TEST(a_child_forked_at_any_moment_can_allocate_and_writes_nothing) {
    run_beside(fork_and_allocate, "tiny_profiler.profile_file = p.json");
    ck_assert_int_ne(access("p.json", F_OK), 0);
    tp_finalize();
}
#endif
