/* The paths that a busy program takes. A thread gets there only when it allocates faster than it
 * earns clock readings, so each test first uses those up while the clock stands still. */
#include "core/arena/arena.h"
#include "support/run.h"

#include <pthread.h>
#include <stdio.h>

static tp_arena *arena;

#define assert_stat(which, value) ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_##which), value)

enum { HURRYING_ALLOCS = 600 };

static void hurry(void) {
    for (int i = 0; i < HURRYING_ALLOCS; i++)
        tp_arena_free(arena, tp_arena_alloc(arena, 0));
    if (!tpi_local_find(arena)->batch.is_hurried)
        ck_abort_msg("the thread still reads the clock at each change");
}

static void start(void) {
    start_fake_run("");
    arena = tp_arena_create("a");
    hurry();
}

/* Four sites, in two pairs that share a name. */
enum { SITES = 4, NAMES = 2, SLOTS = 12 };
static const char *const paths[SITES] = {"x", "y", "y/x", "x/y"}, *const names[] = {"x", "y"};

static void *alloc_at(int site, size_t bytes) {
    const char *name = names[site % NAMES], *outer = names[1 - site % NAMES];
    if (site >= NAMES)
        tp_begin(outer);
    tp_begin(name);
    void *block = tp_arena_alloc(arena, bytes);
    tp_end(name);
    if (site >= NAMES)
        tp_end(outer);
    return block;
}

typedef struct model {
    tpi_gauge all, sites[SITES], names[NAMES];
    int64_t allocs[SITES], frees[SITES], at_peak[SITES];
    struct slot {
        char *block;
        int64_t bytes;
        int site;
    } slots[SLOTS];
} model;

static bool move(tpi_gauge *gauge, int64_t bytes) {
    int64_t earlier = gauge->high;
    gauge->level += bytes;
    gauge->high = TPI_MAX(earlier, gauge->level);
    return gauge->high > earlier;
}

static void expect(model *m, int site, int64_t bytes) {
    move(&m->sites[site], bytes);
    move(&m->names[site % NAMES], bytes);
    for (int i = 0, new_peak = move(&m->all, bytes); new_peak && i < SITES; i++)
        m->at_peak[i] = m->sites[i].level;
}

/* Each block is filled with its slot's number, so two that overlap are found out. */
static void change_slot(model *m, int number, int site, int64_t bytes, int64_t limit) {
    struct slot *slot = &m->slots[number];
    if (slot->block) {
        if (slot->block[0] != number || slot->block[slot->bytes - 1] != number)
            ck_abort_msg("a block was overwritten");
        tp_arena_free(arena, slot->block);
        slot->block = NULL;
        m->frees[slot->site]++;
        expect(m, slot->site, -slot->bytes);
        return;
    }
    *slot = (struct slot){alloc_at(site, bytes), bytes, site};
    if ((slot->block != NULL) != (!limit || m->all.level + bytes <= limit))
        ck_abort_msg("wrong answer to %ld bytes on top of %ld", (long)bytes, (long)m->all.level);
    if (slot->block) {
        memset(slot->block, number, bytes);
        m->allocs[site]++;
        expect(m, site, bytes);
    }
}

static void compare(const model *m, const char *name) {
    const tpi_profile *profile = snapshot();
    size_t allocs = HURRYING_ALLOCS, frees = HURRYING_ALLOCS;
    for (int i = 0; i < SITES; i++) {
        const tpi_site *site = site_at(profile, name, paths[i]);
        ck_assert_uint_eq(site->usage.allocs, m->allocs[i]);
        ck_assert_uint_eq(site->usage.frees, m->frees[i]);
        ck_assert_double_eq(site->usage.live_bytes.max, m->sites[i].level);
        ck_assert_double_eq(site->usage.peak_bytes.max, m->sites[i].high);
        ck_assert_double_eq(site->at_peak_bytes.max, m->at_peak[i]);
        ck_assert_double_eq(usage_by_name(profile, name, names[i % NAMES])->peak_bytes.max,
                            m->names[i % NAMES].high);
        allocs += m->allocs[i];
        frees += m->frees[i];
    }
    assert_stat(LIVE_BYTES, m->all.level);
    assert_stat(PEAK_BYTES, m->all.high);
    assert_stat(ALLOCS, allocs);
    assert_stat(FREES, frees);
    assert_stat(BAD_FREES, 0);
}

/* Blocks of up to 100 bytes are never posted, those of up to 30,000 often, and larger ones leave
 * slack. In every other round, half of the blocks are small. */
TEST_REPEATED(a_busy_threads_figures_and_limit_are_exact, 8) {
    int64_t most = (int64_t[]){100, 30000, 100000, 400000}[_i % 4], limit = _i / 4 ? 4 * most : 0;
    start_fake_run("");
    for (uint64_t round = 1, seed = 7; round <= 40; round++) {
        char name[16];
        model m = {0};
        snprintf(name, sizeof name, "%d", (int)round);
        arena = tp_arena_create(name);
        tp_arena_set(arena, TP_OPTION_LIMIT, limit);
        hurry();
        for (int i = 0; i < 300; i++)
            change_slot(&m, (int)random_below(&seed, SLOTS), (int)random_below(&seed, SITES),
                        1 + (int64_t)random_below(&seed, round % 2 && i % 2 ? most / 20 : most),
                        limit);
        compare(&m, name);
        tp_arena_destroy(arena);
    }
}

TEST(a_busy_threads_average_follows_the_clock) {
    start();
    tp_arena_free(arena, tp_arena_alloc(arena, 1000));
    tp_arena_free(arena, tp_arena_alloc(arena, 0));
    pass_ms(30);
    for (int i = 0; i < TPI_ALLOCS_PER_READING; i++)
        tp_arena_free(arena, tp_arena_alloc(arena, 0));
    void *block = tp_arena_alloc(arena, 1000);
    pass_ms(20);
    tp_arena_free(arena, block);
    pass_ms(50);
    assert_stat(AVG_BYTES, 200);
}

TEST(posting_a_batch_again_leaves_the_average_alone) {
    start_fake_run("");
    arena = tp_arena_create("a");
    for (int i = 0; i < 4; i++) {
        pass_ms(10);
        void *block = tp_arena_alloc(arena, 1000);
        pass_ms(30);
        tp_arena_free(arena, block);
        tp_arena_free(arena, tp_arena_alloc(arena, MIB));
    }
    assert_stat(AVG_BYTES, 750);
}

TEST_REPEATED(a_busy_threads_double_free_is_reported, 2) {
    capture_stderr();
    start();
    tp_arena_set(arena, TP_OPTION_LIMIT, _i ? MIB : 0);
    void *block = tp_arena_alloc(arena, 0);
    tp_arena_free(arena, block);
    tp_arena_free(arena, block);
    assert_stat(BAD_FREES, 1);
    assert_contains(captured_stderr(), "double free");
}

static void count_event(void *user, const tp_event *event) {
    (void)event;
    ++*(int *)user;
}

TEST(hooks_see_a_busy_threads_blocks) {
    int events = 0;
    start();
    tp_hooks_add(&(tp_hooks){
        .size = sizeof(tp_hooks), .user = &events, .alloc = count_event, .free = count_event});
    tp_arena_free(arena, tp_arena_alloc(arena, 0));
    ck_assert_int_eq(events, 2);
}

#if TPI_HAVE_JEMALLOC
TEST(a_thread_caches_64_freed_blocks_of_a_size) {
    void *blocks[200];
    size_t cached = 0;
    start();
    for (size_t i = 0; i < TPI_COUNT(blocks); i++)
        blocks[i] = tp_arena_alloc(arena, 0);
    for (size_t i = 0; i < TPI_COUNT(blocks); i++)
        tp_arena_free(arena, blocks[i]);
    for (const tpi_header *h = tpi_local_find(arena)->bins.first[0]; h; h = h[-1].next)
        cached++;
    ck_assert_uint_eq(cached, 64);
}
#endif

/* A second thread, which stays alive between its turns and so keeps its batch and allowance. */
static struct {
    pthread_t thread;
    pthread_barrier_t barrier;
    void (*turn)(void);
} other;

static void *take_turns(void *unused) {
    for (;;) {
        pthread_barrier_wait(&other.barrier);
        if (!other.turn)
            return unused;
        other.turn();
        pthread_barrier_wait(&other.barrier);
    }
}

/* NULL ends the thread. */
static void on_other_thread(void (*turn)(void)) {
    if (!other.turn) {
        pthread_barrier_init(&other.barrier, NULL, 2);
        pthread_create(&other.thread, NULL, take_turns, NULL);
    }
    other.turn = turn;
    pthread_barrier_wait(&other.barrier);
    if (turn)
        pthread_barrier_wait(&other.barrier);
    else
        pthread_join(other.thread, NULL);
}

/* A MiB, at so many sites that no site's share leaves the window. */
static void *pieces[1024];

static void take_piece(size_t i) {
    char name[16];
    snprintf(name, sizeof name, "%zu", i % 64);
    tp_begin(name);
    pieces[i] = tp_arena_alloc(arena, KIB);
    tp_end(name);
}

static void take_a_mib(void) {
    for (size_t i = 0; i < TPI_COUNT(pieces); i++)
        take_piece(i);
}

static void free_the_mib(void) {
    for (size_t i = 0; i < TPI_COUNT(pieces); i++)
        tp_arena_free(arena, pieces[i]);
}

TEST_REPEATED(the_peak_knows_whether_another_thread_still_holds_its_bytes, 2) {
    start();
    on_other_thread(hurry);
    on_other_thread(take_a_mib);
    if (_i)
        on_other_thread(free_the_mib);
    tp_arena_free(arena, tp_arena_alloc(arena, 2 * MIB));
    if (!_i)
        on_other_thread(free_the_mib);
    ck_assert_double_eq_tol(tp_arena_stat(arena, TP_STAT_PEAK_BYTES), (_i ? 2 : 3) * MIB,
                            128 * KIB);
    on_other_thread(NULL);
}

static void hold_a_mib_at_x(void) {
    for (size_t i = 0; i < TPI_COUNT(pieces); i++)
        pieces[i] = alloc_at(0, KIB);
}

/* In these two the thread's own total stays where it is. */
static void spread_the_mib(void) {
    for (size_t i = 0; i < TPI_COUNT(pieces); i++) {
        tp_arena_free(arena, pieces[i]);
        take_piece(i);
    }
}

static void move_the_mib_to_y(void) {
    for (size_t i = 0; i < TPI_COUNT(pieces); i++) {
        tp_arena_free(arena, pieces[i]);
        pieces[i] = alloc_at(1, KIB);
    }
}

TEST(a_sites_peak_knows_that_another_thread_moved_its_bytes) {
    start();
    on_other_thread(hurry);
    on_other_thread(hold_a_mib_at_x);
    on_other_thread(spread_the_mib);
    tp_arena_free(arena, alloc_at(0, 2 * MIB));
    on_other_thread(move_the_mib_to_y);
    tp_arena_free(arena, alloc_at(1, 2 * MIB));
    const tpi_profile *profile = snapshot();
    ck_assert_double_eq_tol(site_at(profile, "a", "x")->usage.peak_bytes.max, 2 * MIB, 128 * KIB);
    ck_assert_double_eq_tol(site_at(profile, "a", "y")->usage.peak_bytes.max, 3 * MIB, 128 * KIB);
    on_other_thread(NULL);
    tp_arena_destroy(arena);
}

static void hold_300_at_x(void) {
    alloc_at(0, 300);
}

TEST(a_snapshot_adds_the_unposted_batches_of_all_threads) {
    start();
    on_other_thread(hold_300_at_x);
    void *first = alloc_at(0, 20), *second = alloc_at(1, 5000);
    tp_arena_free(arena, second);
    tp_arena_free(arena, first);
    const tpi_profile *profile = snapshot();
    ck_assert_double_eq(arena_named(profile, "a")->usage.peak_bytes.max, 5320);
    ck_assert_double_eq(site_at(profile, "a", "x")->at_peak_bytes.max, 320);
    ck_assert_double_eq(site_at(profile, "a", "x")->usage.peak_bytes.max, 320);
    ck_assert_double_eq(usage_by_name(profile, "a", "x")->peak_bytes.max, 320);
    ck_assert_double_eq(site_at(profile, "a", "y")->at_peak_bytes.max, 5000);
    on_other_thread(NULL);
    tp_arena_destroy(arena);
}

static void assert_gauge(tpi_gauge gauge, size_t level_kib, size_t high_kib) {
    ck_assert_int_eq(gauge.level, level_kib * KIB);
    ck_assert_int_eq(gauge.high, high_kib * KIB);
}

static tpi_gauge gauge_of(const tpi_batch *batch) {
    return (tpi_gauge){batch->bytes.high - batch->bytes.depth, batch->bytes.high};
}

TEST(a_batch_is_posted_when_it_passes_64_kib) {
    start();
    const tpi_batch *batch = &tpi_local_find(arena)->batch;
    void *first = tp_arena_alloc(arena, 40 * KIB);
    tp_arena_free(arena, tp_arena_alloc(arena, 20 * KIB));
    assert_gauge(gauge_of(batch), 40, 60);
    assert_gauge(arena->ledger.posted, 0, 0);
    tp_arena_alloc(arena, 30 * KIB);
    assert_gauge(gauge_of(batch), 0, 0);
    assert_gauge(arena->ledger.posted, 70, 70);
    tp_arena_free(arena, first);
    assert_gauge(gauge_of(batch), -40, 0);
    assert_gauge(arena->ledger.posted, 70, 70);
    tp_arena_destroy(arena);
}

static void take_the_last_800_kib(void) {
    ck_assert_ptr_nonnull(tp_arena_alloc(arena, 800 * KIB));
}

TEST(an_allowance_is_spent_alone_and_taken_back_before_a_refusal) {
    start();
    const tpi_local *local = tpi_local_find(arena);
    tp_arena_set(arena, TP_OPTION_LIMIT, 1000 * KIB);
    tp_arena_alloc(arena, 200 * KIB);
    ck_assert_int_eq(local->allowance, 100 * KIB);
    void *block = tp_arena_alloc(arena, 60 * KIB);
    ck_assert_int_eq(local->allowance, 40 * KIB);
    tp_arena_free(arena, block);
    ck_assert_int_eq(local->allowance, 100 * KIB);
    ck_assert_int_eq(arena->reserved, 300 * KIB);
    on_other_thread(take_the_last_800_kib);
    ck_assert_int_eq(local->allowance, 0);
    ck_assert_ptr_null(tp_arena_alloc(arena, 1));
    on_other_thread(NULL);
    tp_arena_destroy(arena);
}

TEST(freed_bytes_pay_off_what_tracked_blocks_put_over_the_limit) {
    start();
    tp_arena_set(arena, TP_OPTION_LIMIT, 1000);
    void *block = tp_arena_alloc(arena, 600);
    ck_assert_int_eq(tp_arena_track(arena, &arena, 900), TP_OK);
    tp_arena_free(arena, block);
    ck_assert_ptr_null(tp_arena_alloc(arena, 101));
    ck_assert_ptr_nonnull(tp_arena_alloc(arena, 100));
    tp_arena_destroy(arena);
}

TEST(a_large_free_under_a_limit_can_be_used_again_and_no_more) {
    start();
    tp_arena_set(arena, TP_OPTION_LIMIT, 4 * MIB);
    tp_arena_free(arena, tp_arena_alloc(arena, 2 * MIB));
    ck_assert_int_eq(tpi_local_find(arena)->allowance, 0);
    ck_assert_ptr_nonnull(tp_arena_alloc(arena, 4 * MIB));
    ck_assert_ptr_null(tp_arena_alloc(arena, 1));
    tp_arena_destroy(arena);
}

static void set_a_small_limit(void) {
    tp_arena_set(arena, TP_OPTION_LIMIT, 100);
}

TEST(a_limit_that_another_thread_sets_shuts_a_busy_threads_fast_path) {
    start();
    on_other_thread(hurry);
    tp_arena_free(arena, tp_arena_alloc(arena, 500));
    tp_arena_free(arena, tp_arena_alloc(arena, 500));
    on_other_thread(set_a_small_limit);
    ck_assert_ptr_null(tp_arena_alloc(arena, 500));
    ck_assert_ptr_null(tp_arena_alloc(NULL, 500));
    on_other_thread(NULL);
}

TEST(a_busy_thread_keeps_arenas_apart_and_sites_that_share_a_ready_cell) {
    tp_arena *arenas[2];
    char name[16];
    start();
    arenas[0] = arena;
    arenas[1] = arena = tp_arena_create("b");
    hurry();
    for (int i = 0; i < 4 * (TPI_READY_CELLS + 1); i++) {
        snprintf(name, sizeof name, "%d", i % (TPI_READY_CELLS + 1));
        TP_SCOPE(name);
        void *first = tp_arena_alloc(arenas[0], 10), *second = tp_arena_alloc(arenas[1], 20);
        tp_arena_free(arenas[0], first);
        tp_arena_free(arenas[1], second);
    }
    const tpi_profile *profile = snapshot();
    for (int i = 0; i < 4; i++) {
        const tpi_usage *usage = &site_at(profile, i % 2 ? "b" : "a", i / 2 ? name : "0")->usage;
        ck_assert(usage->allocs == 4 && usage->frees == 4);
        ck_assert_double_eq(usage->peak_bytes.max, i % 2 ? 20 : 10);
    }
}
