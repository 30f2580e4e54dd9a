#include "support/run.h"

#include <sys/mman.h>

static const char *const modes[] = {"", "tiny_profiler.allocator = system",
                                    "tiny_profiler.check_frees = true"};
static tp_arena *arena;

/* Each mode with a small block, then with a large one. */
static size_t start(int repeat) {
    capture_stderr();
    start_run(modes[repeat % 3]);
    arena = tp_arena_create("a");
    return repeat < 3 ? 100 : MIB;
}

static void assert_reported(size_t live, size_t bad_frees, const char *message) {
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_LIVE_BYTES), live);
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_BAD_FREES), bad_frees);
    assert_contains(captured_stderr(), message);
    tp_arena_destroy(arena);
}

TEST_REPEATED(a_double_free_is_reported_and_hands_no_block_out_twice, 6) {
    size_t bytes = start(_i);
    void *block = tp_arena_alloc(arena, bytes);
    tp_arena_free(arena, block);
    tp_arena_free(arena, block);
    ck_assert_ptr_null(tp_arena_realloc(arena, block, 8));
    ck_assert_ptr_ne(tp_arena_alloc(arena, bytes), tp_arena_alloc(arena, bytes));
    assert_reported(2 * bytes, 2, "double free");
}

TEST_REPEATED(a_free_into_the_wrong_arena_names_the_right_one, 6) {
    size_t bytes = start(_i);
    tp_arena *owner = tp_arena_create("owner");
    void *block = tp_arena_alloc(owner, bytes);
    tp_arena_free(arena, block);
    ck_assert_uint_eq(tp_arena_stat(owner, TP_STAT_LIVE_BYTES), bytes);
    tp_arena_free(owner, block);
    assert_reported(0, 1, "wrong arena, \"a\": it belongs to \"owner\"");
}

TEST_REPEATED(foreign_inner_and_stale_pointers_are_reported, 6) {
    static _Alignas(64) char foreign[128];
    size_t bytes = start(_i);
    char *stale = tp_arena_alloc(arena, bytes);
    tp_arena_reset(arena);
    tp_arena_free(arena, stale);
    char *block = tp_arena_calloc(arena, 1, bytes);
    for (int offset = 16; offset <= 64; offset += 16) {
        tp_arena_free(arena, block + offset);
        tp_arena_free(arena, foreign + offset);
    }
    assert_reported(bytes, 9, "a foreign pointer");
}

TEST(the_checking_switch_reads_nothing_at_a_wild_pointer) {
    start(2);
    char *guarded = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    tp_arena_alloc(arena, 5);
    for (int i = 0; i < 100; i++)
        tp_arena_free(arena, guarded + 16 * i);
    ck_assert_uint_eq(count_of(captured_stderr(), "\n"), 10);
    assert_reported(5, 100, "further ones are only counted");
}
