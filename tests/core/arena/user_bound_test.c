/* How much supplied memory is held, under seeded sequences of allocations. */
#include "device.h"

#include <pthread.h>

enum { SLOTS = 400, SEEDS = 4, THREADS = 4 };
#define NO_THRESHOLD SIZE_MAX

static tp_arena *arena;
static size_t threshold = NO_THRESHOLD, live, peak;
static uint64_t seed;
static struct slot {
    char *at;
    size_t bytes;
} slots[SLOTS];

static void start(size_t release_threshold, int number) {
    seed = (uint64_t)number + 1;
    device.offset = number % 2 ? 16 : 0;
    arena = create_device(SIZE_MAX / 2, true);
    if ((threshold = release_threshold) != NO_THRESHOLD)
        tp_arena_set(arena, TP_OPTION_RELEASE_THRESHOLD, threshold);
}

static void check_bound(void) {
    peak = TPI_MAX(peak, live);
    size_t most = (threshold == NO_THRESHOLD ? peak + peak * 3 / 10 : live + threshold) + 16 * MIB;
    if (device.held > most)
        ck_abort_msg("%zu MiB held for %zu live and a peak of %zu", device.held / MIB, live / MIB,
                     peak / MIB);
}

static void place(int number, char *at, size_t bytes, size_t alignment) {
    bool ok = at && (uintptr_t)at % alignment == 0;
    for (int i = 0; ok && i < SLOTS; i++)
        ok = i == number || at + bytes <= slots[i].at || slots[i].at + slots[i].bytes <= at;
    if (!ok)
        ck_abort_msg("a block of %zu bytes is missing, misaligned or overlaps", bytes);
    slots[number] = (struct slot){at, bytes};
}

static void drop(int number) {
    tp_arena_free(arena, slots[number].at);
    live -= slots[number].bytes;
    slots[number] = (struct slot){0};
    check_bound();
}

/* The new block comes before the old one goes, as when data is moved. */
static void replace(int number, size_t bytes) {
    size_t alignment = (size_t)256 << random_below(&seed, 4) * 2;
    char *at = tp_arena_alloc_aligned(arena, alignment, bytes);
    live += bytes;
    check_bound();
    drop(number);
    place(number, at, bytes, alignment);
}

static size_t between(size_t least, size_t most) {
    return least + random_below(&seed, most - least);
}

/* It keeps a record of each step, made just when its large block has gone. */
static void one_buffer(size_t from, size_t percent) {
    for (int step = 1; step < 150; step++, from = from * percent / 100 + between(0, 64 * KIB)) {
        replace(0, from);
        drop(0);
        replace(step, step % 10 ? between(1, 40 * KIB) : MIB);
    }
}

static void growing(void) {
    one_buffer(4 * MIB, 103);
}

static void shrinking(void) {
    one_buffer(300 * MIB, 97);
}

static void eight_arrays(void) {
    for (size_t bytes = MIB; bytes < 60 * MIB; bytes += bytes / 30)
        for (int i = 0; i < 8; i++)
            replace(i, between(bytes, bytes + bytes / 4));
}

static void reallocating(void) {
    for (size_t bytes = MIB; bytes < 300 * MIB; bytes += between(1, bytes / 10)) {
        live = bytes;
        place(0, tp_arena_realloc(arena, slots[0].at, bytes), bytes, 256);
        check_bound();
    }
}

/* Each level has more and larger boxes than the last, and is made while that one is live. */
static void regridding(void) {
    for (int level = 0; level < 40; level++) {
        int first = level % 2 * SLOTS / 2;
        for (int i = 0; i < 20 + 4 * level; i++)
            replace(first + i, between(64 * KIB, MIB + level * MIB / 3));
        for (int i = 0; i < SLOTS / 2; i++)
            drop(SLOTS / 2 - first + i);
    }
}

static void at_random(void) {
    for (int i = 0; i < 5000; i++) {
        int number = (int)between(0, SLOTS);
        size_t bytes = between(1, 512 << between(0, 17));
        if (i % 4) {
            replace(number, bytes);
            continue;
        }
        bytes = i % 8 ? bytes : between(slots[number].bytes / 8 * 7, slots[number].bytes + MIB) + 1;
        live += bytes - slots[number].bytes;
        place(number, tp_arena_realloc(arena, slots[number].at, bytes), bytes, 256);
        check_bound();
    }
}

/* The last two scatter hundreds of blocks, whose holes alone pass a small threshold. */
static void (*const patterns[])(void) = {growing,      shrinking,  eight_arrays,
                                         reallocating, regridding, at_random};

TEST_REPEATED(held_memory_stays_near_the_peak_and_no_blocks_overlap, SEEDS *TPI_COUNT(patterns)) {
    start(NO_THRESHOLD, _i);
    patterns[_i / SEEDS]();
    tp_arena_destroy(arena);
    ck_assert_uint_eq(device.held, 0);
}

TEST_REPEATED(unused_memory_stays_near_a_threshold, SEEDS *(TPI_COUNT(patterns) - 2)) {
    start(_i % 4 < 2 ? 64 * MIB : 200 * MIB, _i);
    patterns[_i / SEEDS]();
}

TEST_REPEATED(nothing_is_released_below_a_threshold, TPI_COUNT(patterns)) {
    start((size_t)1 << 40, 1);
    replace(SLOTS - 1, 64 * MIB);
    patterns[_i]();
    tp_arena_reset(arena);
    ck_assert_uint_eq(device.calls[RELEASE], 0);
}

/* Three of the first blocks share a chunk of 14 MiB, and the last would be given another. */
TEST(a_chunk_has_no_room_for_later_blocks_where_the_rule_has_none) {
    start(0, 0);
    for (int i = 0; i < 3; i++)
        replace(i, 4 * MIB + 64 * KIB);
    drop(0);
    drop(2);
    replace(3, 6 * MIB + 64 * KIB);
    ck_assert_uint_eq(device.held, (14 + 8) * MIB);
}

TEST(a_threshold_releases_the_longest_idle_chunks_and_no_more) {
    start(50 * MIB, 0);
    void *blocks[4];
    for (int i = 0; i < 4; i++)
        blocks[i] = tp_arena_alloc(arena, (10 + 4 * i) * MIB);
    for (int i = 0; i < 3; i++)
        tp_arena_free(arena, blocks[i]);
    ck_assert_uint_eq(device.calls[RELEASE], 0);
    tp_arena_free(arena, blocks[3]);
    ck_assert_uint_eq(device.held, 40 * MIB);
}

/* One phase has a single block, and the other the same bytes in pieces. */
TEST_REPEATED(steady_phases_come_to_call_no_callback, 6) {
    size_t pieces = (size_t[]){1, 10, 300}[_i % 3], calls = 0;
    start(_i < 3 ? NO_THRESHOLD : 128 * MIB, 0);
    for (int cycle = 0; cycle < 10; cycle++) {
        if (cycle == 4)
            calls = device.calls[ACQUIRE] + device.calls[RELEASE];
        tp_arena_free(arena, tp_arena_alloc(arena, 100 * MIB));
        for (size_t i = 0; i < pieces; i++)
            slots[i].at = tp_arena_alloc(arena, 100 * MIB / pieces - KIB);
        for (size_t i = 0; i < pieces; i++)
            tp_arena_free(arena, slots[i].at);
    }
    ck_assert_uint_eq(device.calls[ACQUIRE] + device.calls[RELEASE], calls);
}

TEST(a_large_block_that_is_resized_back_and_forth_comes_to_call_no_callback) {
    start(NO_THRESHOLD, 0);
    tp_arena_set(arena, TP_OPTION_LIMIT, 101 * MIB);
    for (int i = 0; i < 20; i++) {
        if (i == 10)
            memset(device.calls, 0, sizeof device.calls);
        live = i % 2 ? 100 * MIB : 60 * MIB + 1;
        place(0, tp_arena_realloc(arena, slots[0].at, live), live, 256);
        check_bound();
    }
    ck_assert_uint_eq(device.calls[ACQUIRE] + device.calls[RELEASE] + device.calls[COPY], 0);
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_LIVE_BYTES), live);
    ck_assert_ptr_null(tp_arena_alloc(arena, MIB + 1));
    replace(1, MIB);
}

TEST(a_tiny_block_does_not_acquire_each_time_under_a_threshold_of_zero) {
    start(0, 0);
    for (size_t i = 0; i < 100; i++)
        tp_arena_free(arena, tp_arena_alloc(arena, 100 * i));
    ck_assert_uint_eq(device.calls[ACQUIRE], 1);
}

TEST(a_new_run_holds_by_its_own_peak) {
    start_run("");
    start(NO_THRESHOLD, 0);
    tp_arena_free(arena, tp_arena_alloc(arena, 500 * MIB));
    tp_finalize();
    start_run("");
    replace(0, KIB);
    drop(0);
}

/* A block is in `slots` only while it is live, so two there must never overlap. */
static void grow_own_slots(int thread) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    uint64_t own_seed = (uint64_t)thread + 1;
    for (size_t i = 0; i < 1000; i++) {
        int number = thread + THREADS * (int)random_below(&own_seed, 20);
        size_t bytes = 1 + random_below(&own_seed, (i + 1) << (4 + random_below(&own_seed, 12)));
        char *at = i % 2 ? tp_arena_alloc(arena, bytes) : tp_arena_calloc(arena, 1, bytes);
        pthread_mutex_lock(&lock);
        char *old = slots[number].at;
        place(number, at, bytes, 256);
        pthread_mutex_unlock(&lock);
        tp_arena_free(arena, old);
    }
}

TEST(threads_get_no_overlap_and_leave_no_more_than_the_bound) {
    start(NO_THRESHOLD, 0);
    on_threads(THREADS, grow_own_slots);
    for (int i = 0; i < SLOTS; i++)
        tp_arena_free(arena, slots[i].at);
    peak = tp_arena_stat(arena, TP_STAT_PEAK_BYTES);
    check_bound();
    tp_arena_destroy(arena);
    ck_assert_uint_eq(device.held, 0);
}
