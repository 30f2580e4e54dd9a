/* What an arena holds of its own memory, by its account and by the system's. */
#include "core/arena/source.h"
#include "support/run.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static tp_arena *arena;

static size_t figure(tp_stat which) {
    return tp_arena_stat(arena, which);
}

static size_t status_bytes(const char *key) {
    char line[256];
    size_t kib = 0;
    FILE *file = fopen("/proc/self/status", "r");
    ck_assert_ptr_nonnull(file);
    while (fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            kib = strtoul(line + strlen(key), NULL, 10);
    fclose(file);
    return kib * KIB;
}

/* A sanitizer's or an emulator's own memory hides the arena's. */
static void assert_grew_at_most(const char *key, size_t before, size_t bytes) {
    size_t now = status_bytes(key);
#ifdef TESTS_SHARE_MEMORY
    now = 0;
#endif
    ck_assert_uint_le(now, before + bytes);
}

static char *touch(char *block, size_t bytes, char value) {
    if (!block)
        ck_abort_msg("%s", tp_last_error());
    for (size_t at = 0; at < bytes; at += 4096)
        block[at] = value;
    return block;
}

static char *take(size_t bytes) {
    return touch(tp_arena_alloc(arena, bytes), bytes, 1);
}

#if !defined(TESTS_SHARE_MEMORY) && defined(__GLIBC__)
TEST(a_threshold_makes_malloc_return_what_lies_under_a_live_block) {
    static void *blocks[1000];
    start_run("tiny_profiler.allocator = system tiny_profiler.arena.a.release_threshold = 4MiB");
    arena = tp_arena_create("a");
    size_t before = status_bytes("VmRSS:");
    for (size_t i = 0; i < TPI_COUNT(blocks); i++)
        blocks[i] = take(60000);
    for (size_t i = 0; i + 1 < TPI_COUNT(blocks); i++)
        tp_arena_free(arena, blocks[i]);
    assert_grew_at_most("VmRSS:", before, (4 + 16) * MIB);
}

TEST(a_realloc_over_malloc_never_has_both_blocks_resident) {
    start_run("tiny_profiler.allocator = system");
    arena = tp_arena_create("a");
    size_t before = status_bytes("VmRSS:");
    char *block = tp_arena_realloc(arena, memset(take(65 * MIB), 5, 65 * MIB), 66 * MIB);
    ck_assert(block[0] == 5 && memcmp(block, block + 1, 65 * MIB - 1) == 0);
    assert_grew_at_most("VmHWM:", before, (66 + 16) * MIB);
}

TEST(a_request_that_malloc_refuses_is_refused) {
    arena = tp_arena_default();
    for (size_t bytes = 1024 * MIB; bytes < (size_t)1 << 50; bytes *= 4) {
        void *volatile plain = malloc(bytes);
        void *ours = tp_arena_alloc(arena, bytes);
        ck_assert(plain || !ours);
        tp_arena_reset(arena);
        free(plain);
    }
    assert_contains(tp_last_error(), "the system is out of memory");
}
#endif

TEST_REPEATED(a_free_after_a_destroy_is_only_reported, 3) {
    capture_stderr();
    arena = tp_arena_default();
    tp_arena *other = tp_arena_create("other");
    void *stale[64];
    for (size_t i = 0; i < TPI_COUNT(stale); i++)
        stale[i] = tp_arena_alloc(_i == 2 ? other : arena, i % 2 ? 100 : 250 * KIB << i % 8);
    tp_arena_destroy(_i == 2 ? other : arena);
    void *fresh = _i ? tp_arena_alloc_aligned(arena, 16, 7) : NULL;
    size_t freed = 0;
    for (size_t i = 0; i < TPI_COUNT(stale); i++)
        if (stale[i] != fresh && ++freed)
            tp_arena_free(arena, stale[i]);
    ck_assert_uint_eq(figure(TP_STAT_BAD_FREES), freed);
    assert_contains(captured_stderr(), "is not a live block");
    tp_arena_destroy(arena);
}

#if TPI_HAVE_JEMALLOC
enum { SLOTS = 48, MOST_THREADS = 4 };
#define NO_THRESHOLD ((size_t)0)

static size_t threshold;

static size_t bound(void) {
    return 16 * MIB + (threshold ? figure(TP_STAT_LIVE_BYTES) + threshold
                                 : figure(TP_STAT_PEAK_BYTES) / 10 * 13);
}

static void create(size_t release_threshold) {
    arena = tp_arena_create("a");
    threshold = release_threshold;
    if (threshold)
        tp_arena_set(arena, TP_OPTION_RELEASE_THRESHOLD, threshold);
}

/* Not ck_assert, which writes to a file even when it passes. */
static void check_bound(void) {
    if (figure(TP_STAT_RESIDENT_BYTES) > bound())
        ck_abort_msg("it holds %zu bytes, and may hold %zu", figure(TP_STAT_RESIDENT_BYTES),
                     bound());
}

typedef struct slot {
    char *block;
    size_t bytes;
    char mark;
} slot;

static void check_marks(const slot *s, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 4096)
        if (s->block[at] != s->mark)
            ck_abort_msg("byte %zu of %zu is %d, not %d", at, s->bytes, s->block[at], s->mark);
}

/* A slot is emptied, or replaced in one of the four ways, by a block that is a little larger, a
 * little smaller or of any size up to `most`. */
static void change(slot *s, uint64_t *seed, size_t most) {
    size_t sizes[] = {s->bytes + s->bytes / 16, s->bytes - s->bytes / 8, random_below(seed, most),
                      random_below(seed, most >> random_below(seed, 12))};
    slot fresh = {.bytes = sizes[random_below(seed, TPI_COUNT(sizes))]};
    check_marks(s, s->bytes);
    uint64_t way = random_below(seed, 5);
    if (way == 0) {
        s->block = tp_arena_realloc(arena, s->block, fresh.bytes);
        check_marks(s, TPI_MIN(s->bytes, fresh.bytes));
        fresh.block = s->block;
        s->block = NULL;
    } else if (way == 1) {
        fresh.block = tp_arena_calloc(arena, 1, fresh.bytes);
        check_marks(&fresh, fresh.bytes);
    } else if (way < 4) {
        size_t alignment = way == 2 ? 1 : (size_t)1 << random_below(seed, 22);
        fresh.block = tp_arena_alloc_aligned(arena, alignment, fresh.bytes);
        ck_assert_uint_eq((uintptr_t)fresh.block % alignment, 0);
    } else {
        fresh.bytes = 0;
    }
    fresh.mark = (char)(1 + random_below(seed, 100));
    if (way < 4)
        touch(fresh.block, fresh.bytes, fresh.mark);
    tp_arena_free(arena, s->block);
    *s = fresh;
}

static struct {
    int threads;
    uint64_t seed;
    pthread_barrier_t barrier;
    size_t resident_before;
} sequence;

/* In each round the sizes have another scale. Several threads are checked only while they rest. */
static void follow_sequence(int number) {
    slot slots[SLOTS] = {{0}};
    uint64_t seed = sequence.seed * MOST_THREADS + (uint64_t)number;
    uint64_t threads = (uint64_t)sequence.threads;
    for (int round = 0; round < 10; round++) {
        size_t most = 64 * KIB << random_below(&seed, 8);
        for (uint64_t step = 0; step < 100 / threads; step++) {
            change(&slots[random_below(&seed, SLOTS / threads)], &seed, most);
            if (threads == 1)
                check_bound();
        }
        pthread_barrier_wait(&sequence.barrier);
        check_bound();
        assert_grew_at_most("VmRSS:", sequence.resident_before,
                            figure(TP_STAT_RESIDENT_BYTES) + 3 * MIB);
        pthread_barrier_wait(&sequence.barrier);
    }
}

TEST_REPEATED(random_sequences_keep_the_bound_and_their_contents, 8) {
    create(_i % 2 ? (size_t)_i * MIB : NO_THRESHOLD);
    sequence.threads = _i < 4 ? 1 : MOST_THREADS;
    sequence.seed = (uint64_t)_i + 1;
    sequence.resident_before = status_bytes("VmRSS:");
    pthread_barrier_init(&sequence.barrier, NULL, (unsigned)sequence.threads);
    on_threads(sequence.threads, follow_sequence);
    tp_arena_reset(arena);
    check_bound();
    tp_arena_destroy(arena);
    ck_assert_uint_eq(figure(TP_STAT_RESIDENT_BYTES), 0);
}

TEST_REPEATED(arrays_that_grow_between_small_survivors_keep_the_bound, 4) {
    void *arrays[8] = {0};
    create(_i % 2 ? 8 * MIB : NO_THRESHOLD);
    for (size_t bytes = MIB; bytes < 400 * MIB; bytes += bytes / 50)
        for (size_t i = 0; i < (_i < 2 ? 1 : TPI_COUNT(arrays)); i++) {
            void *larger = tp_arena_alloc(arena, bytes);
            ck_assert(larger && tp_arena_alloc(arena, 5000));
            check_bound();
            tp_arena_free(arena, arrays[i]);
            arrays[i] = larger;
            check_bound();
        }
}

TEST(a_realloc_that_moves_never_has_both_blocks_resident) {
    create(NO_THRESHOLD);
    size_t before = status_bytes("VmRSS:");
    char *block = take(96 * MIB), *fence = take(MIB);
    ck_assert_ptr_eq(fence, block + 96 * MIB);
    ck_assert_int_eq(((char *)tp_arena_realloc(arena, block, 97 * MIB))[95 * MIB], 1);
    assert_grew_at_most("VmHWM:", before, bound());
}

static long page_faults(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

static void use_and_free(size_t bytes, size_t total) {
    static void *blocks[8192];
    for (size_t i = 0; i < total / bytes; i++)
        blocks[i] = take(bytes);
    for (size_t i = 0; i < total / bytes; i++)
        tp_arena_free(arena, blocks[i]);
}

TEST_REPEATED(pages_pass_between_small_and_large_blocks_without_faults, 2) {
    create(_i ? 64 * MIB : NO_THRESHOLD);
    long before = 0;
    for (int round = 0; round < 3; round++) {
        before = page_faults();
        use_and_free(32 * MIB, 32 * MIB);
        use_and_free(8000, 32 * MIB);
        use_and_free(MIB + 1, 32 * MIB);
    }
    ck_assert_int_lt(page_faults() - before, 1000);
}

TEST(calloc_clears_warm_pages_where_they_are_and_leaves_cold_ones_alone) {
    create(NO_THRESHOLD);
    size_t bytes = 20 * MIB + 5000, resident = status_bytes("VmRSS:");
    char *block = tp_arena_calloc(arena, 1, bytes);
    assert_grew_at_most("VmRSS:", resident, 4 * MIB);
    long before = 0;
    for (int round = 0; round < 4; round++) {
        tp_arena_free(arena, touch(block, round ? bytes : 3 * MIB / 2, 1));
        before = page_faults();
        block = tp_arena_calloc(arena, 1, bytes);
        ck_assert_ptr_null(memchr(block, 1, bytes));
    }
    ck_assert_int_lt(page_faults() - before, 1000);
}

/* As in a grid whose boundary is never written. */
TEST(calloc_keeps_warm_pages_that_lie_among_cold_ones) {
    create(NO_THRESHOLD);
    size_t bytes = 8 * MIB, stride = MIB / 2, gap = 2 * tpi_page_bytes();
    long before = 0;
    for (int round = 0; round < 3; round++) {
        before = page_faults();
        char *block = tp_arena_calloc(arena, 1, bytes);
        for (size_t at = 0; at < bytes; at += stride) {
            ck_assert_ptr_null(memchr(block + at + gap, 1, stride - gap));
            memset(block + at + gap, 1, stride - gap);
        }
        tp_arena_free(arena, block);
    }
    ck_assert_int_lt(page_faults() - before, 1000);
}

TEST(a_threshold_of_size_max_keeps_everything) {
    create(SIZE_MAX);
    for (size_t bytes = 100 * MIB; bytes < 800 * MIB; bytes *= 2) {
        void *block = tp_arena_alloc(arena, bytes);
        tp_arena_alloc(arena, bytes);
        tp_arena_free(arena, block);
    }
    ck_assert_uint_eq(figure(TP_STAT_RESIDENT_BYTES), 1400 * MIB);
}

static void fill_caches_and_rest(int number) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    void *blocks[40];
    pthread_mutex_lock(&turn);
    for (size_t bytes = 16; bytes < 256 * KIB; bytes += bytes / 5) {
        size_t count = TPI_MIN(TPI_COUNT(blocks), 512 * KIB / bytes);
        for (size_t i = 0; i < count; i++)
            blocks[i] = tp_arena_alloc_aligned(arena, number % 2 ? 64 : 1, bytes);
        for (size_t i = 0; i < count; i++)
            tp_arena_free(arena, blocks[i]);
    }
    pthread_mutex_unlock(&turn);
    pthread_barrier_wait(&sequence.barrier);
    check_bound();
    pthread_barrier_wait(&sequence.barrier);
}

TEST_REPEATED(the_caches_of_idle_and_ended_threads_keep_the_bound, 2) {
    create(_i ? MIB : NO_THRESHOLD);
    pthread_barrier_init(&sequence.barrier, NULL, 48);
    on_threads(48, fill_caches_and_rest);
    check_bound();
}

/* Each cached block then lies in a slab of its own. */
static void free_in_any_order_and_rest(int number) {
    void *blocks[10000];
    uint64_t seed = (uint64_t)number + 1;
    for (size_t i = 0; i < TPI_COUNT(blocks); i++)
        blocks[i] = tp_arena_alloc(arena, random_below(&seed, 2000));
    pthread_barrier_wait(&sequence.barrier);
    for (size_t left = TPI_COUNT(blocks); left; left--) {
        void **block = &blocks[random_below(&seed, left)];
        tp_arena_free(arena, *block);
        *block = blocks[left - 1];
    }
    pthread_barrier_wait(&sequence.barrier);
    if (number == 0) {
        ck_assert_ptr_nonnull(tp_arena_alloc(arena, figure(TP_STAT_PEAK_BYTES)));
        check_bound();
    }
    pthread_barrier_wait(&sequence.barrier);
}

TEST_REPEATED(small_blocks_freed_in_any_order_leave_room_for_a_large_one, 2) {
    create(_i ? MIB : NO_THRESHOLD);
    pthread_barrier_init(&sequence.barrier, NULL, 8);
    on_threads(8, free_in_any_order_and_rest);
}

/* Thread 0 allocates, and the others free what it hands them, in no order of address. */
static void produce_or_consume(int number) {
    enum { BLOCKS = 20011, CONSUMERS = 47 };
    static void *blocks[BLOCKS];
    for (size_t bytes = 200; bytes < 2000; bytes += bytes / 3) {
        for (size_t i = 0; number == 0 && i < BLOCKS; i++)
            blocks[i * 7919 % BLOCKS] = tp_arena_alloc(arena, bytes);
        pthread_barrier_wait(&sequence.barrier);
        for (size_t i = (size_t)number - 1; number && i < BLOCKS; i += CONSUMERS)
            tp_arena_free(arena, blocks[i]);
        pthread_barrier_wait(&sequence.barrier);
        if (number == 0)
            check_bound();
    }
    pthread_barrier_wait(&sequence.barrier);
}

TEST(threads_that_only_free_keep_no_slabs) {
    create(MIB);
    pthread_barrier_init(&sequence.barrier, NULL, 48);
    on_threads(48, produce_or_consume);
}

/* Without this count, the last few frees of many threads leave their slabs held. */
TEST(the_arena_sees_which_of_its_slabs_are_empty) {
    create(SIZE_MAX);
    take(8000);
    ck_assert_uint_lt(tpi_jemalloc_empty_bytes(arena), MIB);
    use_and_free(8000, 8 * MIB);
    ck_assert_uint_gt(tpi_jemalloc_empty_bytes(arena), 6 * MIB);
}

TEST(an_arena_that_tiny_blocks_took_past_the_bound_returns_to_it) {
    void *chain = NULL;
    create(NO_THRESHOLD);
    for (int i = 0; i < 1000000; i++) {
        void **link = tp_arena_alloc(arena, sizeof *link);
        *link = chain;
        chain = link;
    }
    ck_assert_uint_gt(figure(TP_STAT_RESIDENT_BYTES), bound());
    for (void *next; chain; chain = next) {
        next = *(void **)chain;
        tp_arena_free(arena, chain);
    }
    check_bound();
}

TEST(destroyed_arenas_return_their_address_space) {
    size_t before = 0;
    for (size_t step = 0; step < 300; step++) {
        create(NO_THRESHOLD);
        for (int i = 0; i < 200; i++)
            tp_arena_alloc(arena, i ? 100U << i % 12 : step % 3 * 50 * MIB);
        tp_arena_destroy(arena);
        before = step ? before : status_bytes("VmSize:");
    }
    ck_assert_uint_eq(figure(TP_STAT_FAILED), 0);
    assert_grew_at_most("VmSize:", before, 16 * MIB);
}

#ifndef TESTS_SHARE_MEMORY
TEST(a_growing_block_can_use_nearly_all_the_address_space_allowed) {
    create(NO_THRESHOLD);
    tp_arena_alloc(arena, 1);
    size_t most = status_bytes("VmSize:") + 1024 * MIB;
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &(struct rlimit){most, most}), 0);
    for (size_t bytes = 10 * MIB; bytes <= 1000 * MIB; bytes += 10 * MIB) {
        void *block = tp_arena_alloc(arena, bytes);
        ck_assert_ptr_nonnull(block);
        tp_arena_free(arena, block);
    }
}
#endif
#endif
