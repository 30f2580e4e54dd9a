#include "device.h"

TEST_REPEATED(random_blocks_never_overlap_and_every_chunk_comes_back, 2) {
    struct {
        char *at;
        size_t bytes;
    } live[200] = {0};
    device.offset = _i ? 48 : 0;
    tp_arena *arena = create_device(SIZE_MAX / 2, false);
    uint64_t seed = 3;
    size_t total = 0;
    for (int i = 0; i < 20000; i++) {
        size_t slot = random_below(&seed, TPI_COUNT(live));
        size_t bytes = 1 + random_below(&seed, (size_t)16 << random_below(&seed, 19));
        size_t alignment = (size_t)1 << random_below(&seed, 17);
        tp_arena_free(arena, live[slot].at);
        total += bytes - live[slot].bytes;
        live[slot].bytes = 0;
        char *at = tp_arena_alloc_aligned(arena, alignment, bytes);
        bool ok = at && (uintptr_t)at % TPI_MAX(alignment, 256) == 0;
        for (size_t other = 0; ok && other < TPI_COUNT(live); other++)
            ok = !live[other].bytes || at + bytes <= live[other].at ||
                 live[other].at + live[other].bytes <= at;
        if (!ok)
            ck_abort_msg("block %d is missing, misaligned or overlaps", i);
        live[slot].at = at;
        live[slot].bytes = bytes;
    }
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_LIVE_BYTES), total);
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_RESIDENT_BYTES), device.held);
    ck_assert_uint_lt(device.held, 2 * tp_arena_stat(arena, TP_STAT_PEAK_BYTES));
    tp_arena_destroy(arena);
    ck_assert_uint_eq(device.held, 0);
}

TEST_REPEATED(calloc_and_realloc_go_through_the_callbacks_or_fail, 2) {
    tp_arena *arena = create_device(64 * MIB, _i);
    ck_assert_int_eq(tp_arena_calloc(arena, 10, 8) != NULL, _i);
    ck_assert_int_eq(tp_arena_realloc(arena, tp_arena_alloc(arena, 30), 5000) != NULL, _i);
    ck_assert_uint_eq(device.zeroed + device.copied, _i ? 110 : 0);
    if (!_i)
        assert_contains(tp_last_error(), "no copy callback");
}

TEST(a_full_device_gets_unused_chunks_back_before_a_refusal) {
    tp_arena *arena = create_device(9 * MIB, false);
    tp_arena_free(arena, tp_arena_alloc(arena, 4 * MIB));
    ck_assert_ptr_nonnull(tp_arena_alloc(arena, 9 * MIB));
    ck_assert_ptr_null(tp_arena_alloc(arena, 1));
    assert_contains(tp_last_error(), "acquire callback gave no memory");
}

TEST(init_size_and_release_threshold_reach_the_callbacks) {
    start_run("tiny_profiler.arena.device.init_size = 16MiB");
    tp_arena *arena = create_device(64 * MIB, false);
    for (int i = 0; i < 16; i++)
        tp_arena_alloc(arena, MIB);
    ck_assert_uint_eq(device.calls[ACQUIRE], 1);
    tp_arena_reset(arena);
    ck_assert_uint_eq(device.held, 16 * MIB);
    tp_arena_set(arena, TP_OPTION_RELEASE_THRESHOLD, MIB);
    ck_assert_uint_eq(device.held, 0);
}

TEST(a_bad_free_reads_nothing) {
    capture_stderr();
    tp_arena *arena = create_device(64 * MIB, false);
    tp_arena_free(arena, (char *)tp_arena_alloc(arena, 100) + 16);
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_BAD_FREES), 1);
}

/* Smaller holes of nearly its size, and holes that only look large enough, stand in the way. */
TEST_REPEATED(a_full_device_refuses_nothing_that_fits_a_hole, 2) {
    enum { BLOCKS = 256 };
    char *blocks[BLOCKS];
    tp_arena *arena = create_device(16 * MIB, false);
    tp_arena_set(arena, TP_OPTION_INIT_SIZE, 16 * MIB);
    char *first = tp_arena_alloc(arena, 256);
    for (int i = 0; i < BLOCKS; i++) {
        blocks[i] = tp_arena_alloc(arena, _i || i == BLOCKS - 1 ? 7936 : 7680);
        tp_arena_alloc(arena, _i && i == BLOCKS - 2 ? 4096 : 256);
    }
    while (tp_arena_alloc(arena, 256 * KIB) || tp_arena_alloc(arena, 4 * KIB)) {
    }
    ck_assert_uint_eq((uintptr_t)first % 4096, 0);
    for (int i = BLOCKS; i--;)
        tp_arena_free(arena, blocks[i]);
    ck_assert_ptr_eq(tp_arena_alloc_aligned(arena, _i ? 4096 : 1, 7936), blocks[BLOCKS - 1]);
    ck_assert_ptr_null(tp_arena_alloc_aligned(arena, _i ? 4096 : 1, 7936));
}

TEST(a_full_device_puts_small_blocks_beside_large_ones_and_stops_asking) {
    tp_arena *arena = create_device(20 * MIB, false);
    ck_assert_ptr_nonnull(tp_arena_alloc(arena, 19 * MIB));
    for (int i = 0; i < 256; i++)
        ck_assert_ptr_nonnull(tp_arena_alloc(arena, 4 * KIB));
    ck_assert_uint_eq(device.calls[ACQUIRE], 2);
}

TEST(an_init_size_stays_though_it_was_rounded_up) {
    device.offset = 16;
    tp_arena *arena = create_device(SIZE_MAX / 2, false);
    tp_arena_set(arena, TP_OPTION_INIT_SIZE, 100 * MIB);
    size_t acquired = device.calls[ACQUIRE];
    tp_arena_free(arena, tp_arena_alloc(arena, 1));
    tp_arena_free(arena, tp_arena_alloc(arena, 100 * MIB));
    ck_assert_uint_eq(device.held, 102 * MIB);
    ck_assert_uint_eq(device.calls[ACQUIRE], acquired);
}
