#include "base/memory.h"
#include "support/run.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Each way that an arena can get its blocks. */
static const char *const modes[] = {"", "tiny_profiler.allocator = system",
                                    "tiny_profiler.check_frees = true",
                                    "tiny_profiler.arena.a.limit = 1GiB"};
#define TEST_EACH_MODE(name) TEST_REPEATED(name, 4)

static const size_t sizes[] = {0,         1,      16, 17, 240, 241, 4096, 70000, 256 * KIB - 16,
                               256 * KIB, 3 * MIB};
static tp_arena *arena;

static void start(int mode) {
    start_fake_run(modes[mode]);
    arena = tp_arena_create("a");
}

static void *alloc_in(const char *timer, size_t bytes) {
    TP_SCOPE(timer);
    return tp_arena_alloc(arena, bytes);
}

static bool is_filled(const char *block, char byte, size_t bytes) {
    return !bytes || (block[0] == byte && memcmp(block, block + 1, bytes - 1) == 0);
}

#define assert_stat(which, value) ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_##which), value)

TEST_EACH_MODE(blocks_of_every_size_are_aligned_apart_and_counted_to_the_byte) {
    start(_i);
    char *blocks[TPI_COUNT(sizes)];
    size_t total = 0;
    for (size_t i = 0; i < TPI_COUNT(sizes); total += sizes[i++]) {
        blocks[i] = memset(tp_arena_alloc(arena, sizes[i]), (int)i, sizes[i]);
        ck_assert_uint_eq((uintptr_t)blocks[i] % _Alignof(max_align_t), 0);
    }
    assert_stat(LIVE_BYTES, total);
    for (size_t i = 0; i < TPI_COUNT(sizes); i++) {
        ck_assert(is_filled(blocks[i], (char)i, sizes[i]));
        tp_arena_free(arena, blocks[i]);
    }
    assert_stat(LIVE_BYTES, 0);
    assert_stat(PEAK_BYTES, total);
    assert_stat(FREES, TPI_COUNT(sizes));
}

TEST_EACH_MODE(calloc_clears_a_block_that_is_used_again) {
    start(_i);
    for (size_t i = 0; i < TPI_COUNT(sizes); i++) {
        tp_arena_free(arena, memset(tp_arena_alloc(arena, sizes[i]), 7, sizes[i]));
        char *block = tp_arena_calloc(arena, sizes[i], 1);
        ck_assert(is_filled(block, 0, sizes[i]));
        tp_arena_free(arena, block);
    }
}

TEST_EACH_MODE(realloc_keeps_contents_and_alignment_between_any_two_sizes) {
    start(_i);
    for (size_t alignment = 8; alignment <= 2 * MIB; alignment *= 64) {
        for (size_t i = 0; i < TPI_COUNT(sizes) * TPI_COUNT(sizes); i++) {
            size_t from = sizes[i / TPI_COUNT(sizes)], to = sizes[i % TPI_COUNT(sizes)];
            char *block = memset(tp_arena_alloc_aligned(arena, alignment, from), 9, from);
            ck_assert_uint_eq((uintptr_t)block % alignment, 0);
            block = tp_arena_realloc(arena, block, to);
            ck_assert(is_filled(block, 9, TPI_MIN(from, to)) && (uintptr_t)block % alignment == 0);
            assert_stat(LIVE_BYTES, to);
            tp_arena_free(arena, memset(block, 1, to));
        }
    }
    assert_stat(PEAK_BYTES, 3 * MIB);
}

TEST_EACH_MODE(realloc_moves_the_charge_to_the_current_site) {
    start(_i);
    void *block = alloc_in("first", 100);
    TP_SCOPE("second");
    tp_arena_realloc(arena, block, 101);
    const tpi_profile *p = snapshot();
    ck_assert_double_eq(site_at(p, "a", "first")->usage.live_bytes.max, 0);
    ck_assert_double_eq(site_at(p, "a", "second")->usage.live_bytes.max, 101);
    tp_arena_destroy(arena);
}

static void *handed_over;

static void free_elsewhere(int number) {
    (void)number;
    TP_SCOPE("elsewhere");
    tp_arena_free(arena, handed_over);
}

TEST_EACH_MODE(free_on_another_thread_is_charged_to_the_allocating_site) {
    start(_i);
    handed_over = alloc_in("here", 100);
    on_threads(1, free_elsewhere);
    const tpi_profile *p = snapshot();
    ck_assert_uint_eq(arena_named(p, "a")->site_count, 1);
    ck_assert_uint_eq(site_at(p, "a", "here")->usage.frees, 1);
    assert_stat(LIVE_BYTES, 0);
}

TEST(sites_at_the_peak_add_up_to_it_and_their_own_peaks_do_not) {
    start(0);
    tp_arena_free(arena, alloc_in("early", 900));
    void *held = alloc_in("held", 300);
    tp_arena_free(arena, alloc_in("late", 700));
    tp_arena_free(arena, held);
    alloc_in("early", 50);
    const tpi_profile *p = snapshot();
    ck_assert_double_eq(arena_named(p, "a")->usage.peak_bytes.max, 1000);
    ck_assert_double_eq(site_at(p, "a", "early")->usage.peak_bytes.max, 900);
    ck_assert_double_eq(site_at(p, "a", "early")->at_peak_bytes.max, 0);
    ck_assert_double_eq(site_at(p, "a", "held")->at_peak_bytes.max, 300);
    ck_assert_double_eq(site_at(p, "a", "late")->at_peak_bytes.max, 700);
    tp_arena_destroy(arena);
}

TEST(the_average_weighs_each_block_by_the_time_it_was_held) {
    start(0);
    pass_ms(10);
    void *small = alloc_in("small", 1000), *large = alloc_in("large", 10 * MIB);
    pass_ms(30);
    tp_arena_free(arena, small);
    pass_ms(20);
    tp_arena_free(arena, large);
    pass_ms(40);
    const tpi_profile *p = snapshot();
    ck_assert_double_eq_tol(site_at(p, "a", "small")->usage.avg_bytes.max, 300, 1e-3);
    ck_assert_double_eq_tol(usage_by_name(p, "a", "large")->avg_bytes.max, 5 * MIB, 1e-3);
    assert_stat(AVG_BYTES, 5 * MIB + 300);
}

TEST_EACH_MODE(reset_frees_every_block_and_keeps_the_peak) {
    start(_i);
    for (int round = 1; round <= 3; round++) {
        tp_arena_free(arena, alloc_in("cached", 64));
        char *a = alloc_in("x", 64), *b = alloc_in("x", 64);
        ck_assert_ptr_ne(a, b);
        alloc_in("x", MIB);
        tp_arena_reset(arena);
        assert_stat(LIVE_BYTES, 0);
        assert_stat(FREES, 4 * round);
    }
    ck_assert_double_eq(site_at(snapshot(), "a", "x")->at_peak_bytes.max, MIB + 128);
}

TEST_EACH_MODE(a_live_name_is_refused_and_a_destroyed_one_continues) {
    start(_i);
    ck_assert_ptr_null(tp_arena_create("a"));
    assert_contains(tp_last_error(), "\"a\" already exists");
    alloc_in("x", 500);
    tp_arena_destroy(arena);
    ck_assert_ptr_null(tp_arena_alloc(arena, 500));
    assert_contains(tp_last_error(), "destroyed");
    arena = tp_arena_create("a");
    alloc_in("x", 20);
    tp_arena_destroy(arena);
    const tpi_arena_figures *figures = arena_named(snapshot(), "a");
    ck_assert_uint_eq(figures->usage.allocs, 2);
    ck_assert_double_eq(figures->usage.peak_bytes.max, 500);
}

TEST(arenas_work_outside_a_run_and_across_a_change_of_allocator) {
    arena = tp_arena_default();
    void *early = tp_arena_alloc(arena, 100);
    start_fake_run("tiny_profiler.allocator = system");
    void *kept = alloc_in("x", 30);
    ck_assert_double_eq(site_at(snapshot(), "default", "")->usage.live_bytes.max, 100);
    tp_arena_free(arena, early);
    tp_finalize();
    start_fake_run("");
    const tpi_arena_figures *figures = arena_named(snapshot(), "default");
    ck_assert_double_eq(figures->usage.peak_bytes.max, 30);
    ck_assert_uint_eq(figures->usage.allocs - figures->usage.frees, 1);
    tp_finalize();
    tp_arena_free(arena, kept);
    assert_stat(LIVE_BYTES, 0);
    assert_stat(BAD_FREES, 0);
    tp_arena_destroy(arena);
    tp_arena_free(arena, tp_arena_alloc(tp_arena_default(), 8));
    assert_stat(FAILED, 0);
}

TEST(tracked_blocks_join_the_tree_and_are_never_touched) {
    start(0);
    const void *unmapped = (void *)0x1010;
    TP_SCOPE("theirs");
    ck_assert_int_eq(tp_arena_track(arena, unmapped, 4000), TP_OK);
    ck_assert_int_eq(tp_arena_track(arena, unmapped, 4000), TP_BAD_CALL);
    ck_assert_double_eq(site_at(snapshot(), "a", "theirs")->usage.live_bytes.max, 4000);
    ck_assert_int_eq(tp_arena_untrack(arena, unmapped), TP_OK);
    ck_assert_int_eq(tp_arena_untrack(arena, unmapped), TP_NOT_FOUND);
    tp_arena_track(arena, unmapped, 1);
    tp_arena_reset(arena);
    assert_stat(LIVE_BYTES, 0);
}

TEST(tracking_without_memory_for_its_records_says_so) {
    start(0);
    for (long nth = 1;; nth++) {
        tpi_memory_fail_at(nth);
        tp_status status = tp_arena_track(arena, &arena, 8);
        if (tpi_memory_fail_at(0))
            break;
        ck_assert_int_eq(status, TP_NO_MEMORY);
        assert_stat(LIVE_BYTES, 0);
    }
    assert_stat(LIVE_BYTES, 8);
    ck_assert_int_eq(tp_arena_track(arena, &handed_over, (size_t)-8), TP_BAD_CALL);
}

TEST(impossible_requests_fail_with_a_reason) {
    start(0);
    ck_assert_ptr_null(tp_arena_calloc(arena, SIZE_MAX / 2, 4));
    assert_contains(tp_last_error(), "overflows");
    ck_assert_ptr_null(tp_arena_alloc(arena, (size_t)-8));
    assert_contains(tp_last_error(), "arena \"a\"");
    ck_assert_ptr_null(tp_arena_alloc_aligned(arena, 48, 8));
    assert_contains(tp_last_error(), "power of two");
    assert_stat(FAILED, 3);
    ck_assert(!tp_arena_alloc(NULL, 8) && !tp_arena_create(NULL) && !tp_arena_create(""));
    tp_arena_free(arena, NULL);
    assert_stat(BAD_FREES, 0);
}

TEST_EACH_MODE(tracking_a_block_does_not_hide_the_arenas_own_pages) {
    start(_i);
    ck_assert_int_eq(tp_arena_track(arena, &arena, 100 * MIB), TP_OK);
    ck_assert(arena_named(snapshot(), "a")->external);
    ck_assert_ptr_nonnull(tp_arena_alloc(arena, 8 * MIB));
    const tpi_arena_figures *figures = arena_named(snapshot(), "a");
    ck_assert(!figures->external);
    ck_assert_double_eq_tol(figures->resident_bytes.max, 8.0 * MIB, 1.0 * MIB);
    tp_arena_destroy(arena);
}

static size_t mapped_pages(void) {
    char text[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    ck_assert(file && fgets(text, sizeof text, file));
    fclose(file);
    return strtoul(text, NULL, 10);
}

TEST(an_arena_made_and_destroyed_at_every_step_uses_up_no_address_space) {
    start_fake_run("");
    size_t before = mapped_pages();
    for (int step = 0; step < 500; step++) {
        arena = tp_arena_create("scratch");
        ck_assert_ptr_nonnull(tp_arena_alloc(arena, 1000));
        tp_arena_destroy(arena);
    }
    ck_assert_uint_lt(mapped_pages(), before + 64 * MIB / (size_t)getpagesize());
}

/* AddressSanitizer sees such a read, if a block's address looks like a small one's. */
TEST(mallocs_blocks_are_freed_in_a_later_run_without_a_look_before_them) {
    void *blocks[16];
    start(1);
    for (size_t i = 0; i < TPI_COUNT(blocks); i++)
        blocks[i] = tp_arena_alloc(arena, 30);
    tp_finalize();
    start_fake_run("");
    tp_arena_free(arena, tp_arena_alloc(arena, 30));
    for (size_t i = 0; i < TPI_COUNT(blocks); i++)
        tp_arena_free(arena, blocks[i]);
    assert_stat(LIVE_BYTES, 0);
    assert_stat(BAD_FREES, 0);
}
