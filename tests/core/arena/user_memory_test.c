/* The memory is PROT_NONE throughout, so any access by the library would fault. */
#include "support/run.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    size_t held, budget, acquisitions, offset;
    size_t zeroed, copied;
} device;

static void *acquire(void *user, size_t bytes) {
    (void)user;
    if (device.held + bytes > device.budget)
        return NULL;
    device.held += bytes;
    device.acquisitions++;
    return (char *)mmap(NULL, bytes + device.offset, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                        0) +
           device.offset;
}

static void release(void *user, void *chunk, size_t bytes) {
    (void)user;
    device.held -= bytes;
    ck_assert_int_eq(munmap((char *)chunk - device.offset, bytes + device.offset), 0);
}

static void zero(void *user, void *block, size_t bytes) {
    (void)user, (void)block;
    device.zeroed += bytes;
}

static void copy(void *user, void *to, const void *from, size_t bytes) {
    (void)user, (void)to, (void)from;
    device.copied += bytes;
}

static tp_arena *create(size_t budget, bool can_write) {
    tp_memory memory = TP_MEMORY_INIT;
    memory.acquire = acquire;
    memory.release = release;
    memory.zero = can_write ? zero : NULL;
    memory.copy = can_write ? copy : NULL;
    device.budget = budget;
    return tp_arena_create_over("device", &memory);
}

TEST_REPEATED(random_blocks_never_overlap_and_every_chunk_comes_back, 2) {
    struct {
        char *at;
        size_t bytes;
    } live[200] = {0};
    device.offset = _i ? 48 : 0;
    tp_arena *arena = create(SIZE_MAX / 2, false);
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
    tp_arena *arena = create(64 * MIB, _i);
    ck_assert_int_eq(tp_arena_calloc(arena, 10, 8) != NULL, _i);
    ck_assert_int_eq(tp_arena_realloc(arena, tp_arena_alloc(arena, 30), 5000) != NULL, _i);
    ck_assert_uint_eq(device.zeroed + device.copied, _i ? 110 : 0);
    if (!_i)
        assert_contains(tp_last_error(), "no copy callback");
}

TEST(a_full_device_gets_unused_chunks_back_before_a_refusal) {
    tp_arena *arena = create(9 * MIB, false);
    tp_arena_free(arena, tp_arena_alloc(arena, 4 * MIB));
    ck_assert_ptr_nonnull(tp_arena_alloc(arena, 9 * MIB));
    ck_assert_ptr_null(tp_arena_alloc(arena, 1));
    assert_contains(tp_last_error(), "acquire callback gave no memory");
}

TEST(init_size_and_release_threshold_reach_the_callbacks) {
    start_run("tiny_profiler.arena.device.init_size = 16MiB");
    tp_arena *arena = create(64 * MIB, false);
    for (int i = 0; i < 16; i++)
        tp_arena_alloc(arena, MIB);
    ck_assert_uint_eq(device.acquisitions, 1);
    tp_arena_reset(arena);
    ck_assert_uint_eq(device.held, 16 * MIB);
    tp_arena_set(arena, TP_OPTION_RELEASE_THRESHOLD, MIB);
    ck_assert_uint_eq(device.held, 0);
}

TEST(a_bad_free_reads_nothing) {
    capture_stderr();
    tp_arena *arena = create(64 * MIB, false);
    tp_arena_free(arena, (char *)tp_arena_alloc(arena, 100) + 16);
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_BAD_FREES), 1);
}

#ifndef TESTS_SANITIZED
static int in_callback, forked;

static void *acquire_during_fork(void *user, size_t bytes) {
    __atomic_store_n(&in_callback, 1, __ATOMIC_RELEASE);
    while (!__atomic_load_n(&forked, __ATOMIC_ACQUIRE))
        tp_arena_set(tp_arena_default(), TP_OPTION_LIMIT, 0);
    return acquire(user, bytes);
}

static void allocate_or_fork(int number) {
    tp_memory memory = {.size = sizeof memory, .acquire = acquire_during_fork, .release = release};
    if (number == 0) {
        ck_assert_ptr_nonnull(tp_arena_alloc(tp_arena_create_over("slow", &memory), 1));
        return;
    }
    while (!__atomic_load_n(&in_callback, __ATOMIC_ACQUIRE))
        usleep(100);
    if (fork() == 0)
        _exit(0);
    wait(NULL);
    __atomic_store_n(&forked, 1, __ATOMIC_RELEASE);
}

TEST(fork_does_not_wait_for_a_callback_that_uses_the_library) {
    device.budget = 64 * MIB;
    on_threads(2, allocate_or_fork);
}
#endif
