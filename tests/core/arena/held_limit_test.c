/* What an arena holds from its supplier: the figures, and the limit on them. */
#include "device.h"

static size_t most_held;

static void note_held(callback which) {
    (void)which;
    most_held = TPI_MAX(most_held, device.held);
}

TEST_REPEATED(an_arena_never_holds_more_than_its_held_limit, 4) {
    const size_t limit = 100 * MIB + 12345;
    void *blocks[40] = {0};
    uint64_t seed = 5;
    device.offset = _i % 2 ? 16 : 0;
    device.on_call = note_held;
    tp_arena *arena = create_device(SIZE_MAX / 2, true);
    ck_assert_int_eq(tp_arena_set(arena, TP_OPTION_HELD_LIMIT, limit), TP_OK);
    if (_i >= 2)
        tp_arena_set(arena, TP_OPTION_RELEASE_THRESHOLD, SIZE_MAX);
    for (int i = 0; i < 3000; i++) {
        void **block = &blocks[random_below(&seed, TPI_COUNT(blocks))];
        void *moved = tp_arena_realloc(arena, *block, random_below(&seed, 64 * KIB << i % 10));
        *block = moved ? moved : *block;
        note_held(ACQUIRE);
    }
    ck_assert_uint_le(most_held, limit);
    ck_assert_uint_gt(tp_arena_stat(arena, TP_STAT_PEAK_BYTES), limit / 4 * 3);
    ck_assert_uint_gt(tp_arena_stat(arena, TP_STAT_FAILED), 0);
    tp_arena_reset(arena);
    ck_assert_ptr_nonnull(tp_arena_alloc(arena, limit - 2 * KIB));
}

TEST(a_refusal_tells_what_is_held_beside_what_is_used) {
    start_run("tiny_profiler.arena.device.held_limit = 40MiB");
    tp_arena *arena = create_device(SIZE_MAX / 2, false);
    tp_arena_free(arena, tp_arena_alloc(arena, 30 * MIB));
    tp_arena_alloc(arena, 1000);
    ck_assert_ptr_null(tp_arena_alloc(arena, 39 * MIB));
    assert_contains(
        tp_last_error(),
        "would pass its held_limit of 41943040 bytes (40.0 MiB); it holds 1000 bytes in "
        "use, of 2097152 bytes (2.0 MiB) from its supplier, which were at most "
        "33554432 bytes (32.0 MiB)");
    device.budget = 0;
    ck_assert_ptr_null(tp_arena_alloc(arena, 10 * MIB));
    assert_contains(tp_last_error(), "its acquire callback gave no memory");
}

TEST_REPEATED(a_held_limit_that_is_lowered_releases_idle_chunks_at_once, 2) {
    tp_arena *arena = create_device(SIZE_MAX / 2, false);
    if (_i)
        tp_arena_set(arena, TP_OPTION_RELEASE_THRESHOLD, SIZE_MAX);
    void *first = tp_arena_alloc(arena, 20 * MIB), *second = tp_arena_alloc(arena, 30 * MIB);
    tp_arena_free(arena, first);
    tp_arena_set(arena, TP_OPTION_HELD_LIMIT, 10 * MIB);
    ck_assert_uint_eq(device.held, 30 * MIB);
    tp_arena_free(arena, second);
    ck_assert_uint_eq(device.held, 0);
}

TEST(only_supplied_memory_takes_a_held_limit) {
    ck_assert_int_eq(tp_arena_set(tp_arena_default(), TP_OPTION_HELD_LIMIT, MIB), TP_BAD_CALL);
    assert_contains(tp_last_error(), "supplied memory");
}

TEST(the_most_that_was_held_outlives_the_arena_but_not_the_run) {
    start_run("tiny_profiler.arena.device.init_size = 7MiB");
    tp_arena *arena = create_device(SIZE_MAX / 2, false);
    tp_arena_alloc(arena, 21 * MIB);
    ck_assert_double_eq(arena_named(snapshot(), "device")->resident_bytes.max, 30 * MIB);
    tp_arena_destroy(arena);
    const tpi_arena_figures *figures = arena_named(snapshot(), "device");
    ck_assert_double_eq(figures->resident_bytes.max, 0);
    ck_assert_double_eq(figures->peak_resident_bytes.max, 30 * MIB);
    ck_assert_uint_eq(figures->reserved_bytes, 7 * MIB);
    tp_finalize();
    start_run("");
    tp_arena_alloc(create_device(SIZE_MAX / 2, false), 1);
    figures = arena_named(snapshot(), "device");
    ck_assert_double_eq(figures->peak_resident_bytes.max, 2 * MIB);
    ck_assert_uint_eq(figures->reserved_bytes, 0);
}

TEST(tracked_blocks_that_pass_a_limit_get_one_warning) {
    static const char blocks[3];
    start_run("");
    capture_stderr();
    tp_arena *arena = tp_arena_create("a");
    tp_arena_set(arena, TP_OPTION_LIMIT, MIB);
    tp_arena_track(arena, &blocks[0], MIB);
    ck_assert(!arena_named(snapshot(), "a")->over_limit && !*captured_stderr());
    tp_arena_track(arena, &blocks[1], 1);
    tp_arena_track(arena, &blocks[2], MIB);
    ck_assert_uint_eq(count_of(captured_stderr(), "\"a\" has passed its limit of 1048576"), 1);
    tp_arena_reset(arena);
    ck_assert(arena_named(snapshot(), "a")->over_limit);
    tp_reset();
    ck_assert(!arena_named(snapshot(), "a")->over_limit);
}
