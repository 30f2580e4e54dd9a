#include "support/run.h"

#include <stdio.h>

static tp_arena *arena;

TEST_REPEATED(a_limit_is_exact_with_the_profiler_on_or_off, 2) {
    arena = tp_arena_create("a");
    void *early = tp_arena_alloc(arena, 24);
    start_run(_i ? "tiny_profiler.arena.a.limit = 1KiB tiny_profiler.enabled = 0"
                 : "tiny_profiler.arena.a.limit = 1KiB");
    void *block = tp_arena_alloc(arena, 1000);
    ck_assert_ptr_nonnull(block);
    ck_assert_ptr_null(tp_arena_alloc(arena, 1));
    ck_assert_ptr_null(tp_arena_realloc(arena, block, 1001));
    tp_finalize();
    tp_arena_free(arena, early);
    ck_assert_ptr_nonnull(tp_arena_realloc(arena, block, 1024));
    ck_assert_ptr_null(tp_arena_alloc(arena, 1));
    tp_arena_reset(arena);
    ck_assert_ptr_nonnull(tp_arena_alloc(arena, 1024));
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_FAILED), 3);
    tp_arena_destroy(arena);
}

TEST(a_refusal_names_the_arena_the_request_the_limit_and_the_holders) {
    start_run("tiny_profiler.arena.my.grids.limit = 1MiB");
    arena = tp_arena_create("my.grids");
    tp_arena_set(arena, TP_OPTION_LIMIT, 100 * MIB);
    TP_SCOPE("main");
    tp_arena_alloc(arena, 1000);
    TP_SCOPE("init");
    tp_arena_alloc(arena, 512 * KIB);
    ck_assert_ptr_null(tp_arena_alloc(arena, 600000));
    ck_assert_str_eq(
        tp_last_error(),
        "arena \"my.grids\" refused 600000 bytes (585.9 KiB): that would pass its limit "
        "of 1048576 bytes (1.0 MiB); it holds 525288 bytes (513.0 KiB); largest "
        "holders: main/init 524288 bytes (512.0 KiB), main 1000 bytes; asked for in main/init");
    tp_arena_destroy(arena);
}

static void fill(int number) {
    (void)number;
    while (tp_arena_alloc(arena, 100))
        tp_arena_free(arena, tp_arena_alloc(arena, 300));
    while (tp_arena_alloc(arena, 1)) {
    }
}

TEST(threads_together_get_all_of_a_limit_and_no_more) {
    arena = tp_arena_create("a");
    tp_arena_set(arena, TP_OPTION_LIMIT, 3000001);
    on_threads(4, fill);
    fill(0);
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_LIVE_BYTES), 3000001);
    tp_arena_destroy(arena);
}

TEST(a_limit_that_is_lowered_holds_from_then_on) {
    arena = tp_arena_create("a");
    void *first = tp_arena_alloc(arena, 600), *second = tp_arena_alloc(arena, 600);
    tp_arena_set(arena, TP_OPTION_LIMIT, 1000);
    tp_arena_free(arena, first);
    ck_assert_ptr_null(tp_arena_alloc(arena, 401));
    tp_arena_free(arena, second);
    ck_assert_ptr_nonnull(tp_arena_alloc(arena, 1000));
    tp_arena_destroy(arena);
}

#if TPI_HAVE_JEMALLOC
static size_t resident_mib(void) {
    return tp_arena_stat(arena, TP_STAT_RESIDENT_BYTES) / MIB;
}

static void use_once(size_t bytes) {
    tp_arena_free(arena, memset(tp_arena_alloc(arena, bytes), 1, bytes));
}

TEST(freed_pages_are_kept_up_to_the_release_threshold) {
    start_run("tiny_profiler.arena.a.release_threshold = 40MiB");
    arena = tp_arena_create("a");
    use_once(32 * MIB);
    ck_assert_uint_eq(resident_mib(), 32);
    use_once(128 * MIB);
    ck_assert_uint_ge(resident_mib(), 40);
    ck_assert_uint_le(resident_mib(), 40 + 16);
}

TEST(init_size_reserves_pages_that_later_blocks_use) {
    start_run("tiny_profiler.arena.a.init_size = 64MiB");
    arena = tp_arena_create("a");
    ck_assert_uint_eq(resident_mib(), 64);
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_PEAK_BYTES), 0);
    for (int i = 0; i < 1000; i++)
        tp_arena_alloc(arena, i % 100 ? 1000 : 4 * MIB);
    ck_assert_uint_eq(resident_mib(), 64);
}

TEST(arenas_past_jemallocs_own_limit_use_malloc) {
    for (int i = 0; i < 4200; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        arena = tp_arena_create(name);
        tp_arena_free(arena, memset(tp_arena_alloc(arena, 100), 1, 100));
    }
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_FREES), 1);
}
#endif
