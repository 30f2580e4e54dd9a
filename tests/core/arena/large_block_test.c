/* Large blocks on several threads: slack, shelves, and the locks that they do without. */
#include "core/arena/source.h"
#include "core/series/recorder.h"
#include "device.h"

#include <pthread.h>
#include <semaphore.h>

enum { THREADS = 4, SITES = 3 };
typedef enum block_kind { OWN, TRACKED, SUPPLIED, LIMITED, KINDS } block_kind;

static block_kind kind;
static tp_arena *arena;
static pthread_barrier_t barrier;
static const size_t sizes[] = {100000, 300000, MIB};
/* The last two share a name. */
static const char *const paths[SITES] = {"x", "y", "x/y"};

static void start(int which, unsigned threads) {
    start_run("");
    kind = (block_kind)which;
    arena = kind == SUPPLIED ? create_device(SIZE_MAX, false) : tp_arena_create("device");
    if (kind == LIMITED)
        tp_arena_set(arena, TP_OPTION_LIMIT, 1024 * MIB);
    pthread_barrier_init(&barrier, NULL, threads);
}

static void *take(int site, size_t bytes) {
    static uintptr_t foreign;
    void *block = (void *)__atomic_add_fetch(&foreign, 8, __ATOMIC_RELAXED);
    tp_begin(site == 1 ? "y" : "x");
    if (site == 2)
        tp_begin("y");
    if (kind == TRACKED ? tp_arena_track(arena, block, bytes) != TP_OK
                        : !(block = tp_arena_alloc(arena, bytes)))
        ck_abort_msg("%s", tp_last_error());
    if (site == 2)
        tp_end("y");
    tp_end(site == 1 ? "y" : "x");
    return block;
}

static void give(void *block) {
    if (kind == TRACKED)
        tp_arena_untrack(arena, block);
    else
        tp_arena_free(arena, block);
}

static void finish(void) {
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_LIVE_BYTES), 0);
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_FREES), tp_arena_stat(arena, TP_STAT_ALLOCS));
    tp_arena_destroy(arena);
}

#define assert_near(bytes, expected) ck_assert_double_eq_tol(bytes, expected, THREADS * 64 * KIB)

static void use_each_size_at_each_site(bool together) {
    for (size_t i = 0; i < SITES * TPI_COUNT(sizes); i++) {
        void *block = take((int)(i % SITES), sizes[i / SITES]);
        if (together)
            pthread_barrier_wait(&barrier);
        give(block);
        if (together)
            pthread_barrier_wait(&barrier);
    }
}

static void for_each_wide_lock(void (*action)(tpi_lock *)) {
    if (arena->user)
        action(&arena->user->lock);
    action(&arena->ledger.lock);
    action(&arena->space.lock);
}

/* Thread 0 holds the locks, so a call that needs one never returns. */
static void work_while_locked(int number) {
    for (int round = 0; round < 5; round++)
        use_each_size_at_each_site(true);
    if (number == 0)
        for_each_wide_lock(tpi_lock_take);
    pthread_barrier_wait(&barrier);
    for (int round = 0; number && round < 100; round++)
        use_each_size_at_each_site(false);
    pthread_barrier_wait(&barrier);
    if (number == 0)
        for_each_wide_lock(tpi_lock_drop);
}

TEST_REPEATED(large_blocks_in_steady_use_take_no_lock_of_the_whole_arena, KINDS) {
    start(_i, THREADS);
    tpi_series_stop(); /* on a busy machine, its look at the arena would come due */
    on_threads(THREADS, work_while_locked);
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_PEAK_BYTES), THREADS * MIB);
    finish();
}

static sem_t places;

static void hold_a_mib_when_there_is_a_place(int number) {
    for (int round = 0; round < 3000; round++) {
        sem_wait(&places);
        give(take((number + round) % SITES, MIB));
        sem_post(&places);
    }
    pthread_barrier_wait(&barrier);
}

TEST_REPEATED(blocks_that_were_held_at_different_times_are_not_summed, 4) {
    unsigned at_once = 1 + (unsigned)_i / 2;
    start(_i % 2, THREADS);
    sem_init(&places, 0, at_once);
    on_threads(THREADS, hold_a_mib_when_there_is_a_place);
    const tpi_profile *profile = snapshot();
    double peak = arena_named(profile, "device")->usage.peak_bytes.max, held = 0;
    ck_assert(peak >= MIB && peak <= at_once * MIB);
    for (int i = 0; i < SITES; i++) {
        ck_assert_double_le(site_at(profile, "device", paths[i])->usage.peak_bytes.max, peak);
        held += site_at(profile, "device", paths[i])->at_peak_bytes.max;
    }
    ck_assert_double_le(usage_by_name(profile, "device", "y")->peak_bytes.max, peak);
    ck_assert_double_eq(held, peak);
    finish();
}

/* Each time they meet, they hold a little more than ever, in part out of their slack. */
static void meet_with_more_each_time(int number) {
    for (size_t round = 1; round <= 60; round++) {
        size_t bytes = MIB + round * 100 * KIB;
        for (int i = 0; i < 20; i++)
            give(take(1 + number % 2, bytes - 100 * KIB));
        void *block = take(1 + number % 2, bytes);
        pthread_barrier_wait(&barrier);
        give(block);
        if (tp_arena_stat(arena, TP_STAT_PEAK_BYTES) != THREADS * bytes)
            ck_abort_msg("the peak of round %zu is wrong", round);
        pthread_barrier_wait(&barrier);
    }
}

TEST_REPEATED(blocks_that_are_held_at_one_moment_are_summed, 2) {
    start(_i, THREADS);
    on_threads(THREADS, meet_with_more_each_time);
    const tpi_profile *profile = snapshot();
    double peak = THREADS * (MIB + 6000 * KIB);
    ck_assert_double_eq(usage_by_name(profile, "device", "y")->peak_bytes.max, peak);
    ck_assert_double_eq(site_at(profile, "device", "x/y")->usage.peak_bytes.max, peak / 2);
    ck_assert_double_eq(site_at(profile, "device", "x/y")->at_peak_bytes.max, peak / 2);
    finish();
}

/* The threads take seeded turns at one set of slots, so each frees the others' blocks. */
static struct {
    uint64_t seed;
    sem_t turns[THREADS];
    int turns_left;
    tpi_gauge all, sites[SITES], name_y;
    struct {
        void *block;
        int64_t bytes;
        int site;
    } slots[10];
} model;

static void count(tpi_gauge *gauge, int64_t bytes) {
    gauge->level += bytes;
    gauge->high = TPI_MAX(gauge->high, gauge->level);
}

static void change_slot(size_t number) {
    __typeof__(&model.slots[0]) slot = &model.slots[number];
    if (slot->block) {
        give(slot->block);
        slot->block = NULL;
        slot->bytes = -slot->bytes;
    } else {
        slot->site = (int)random_below(&model.seed, SITES);
        slot->bytes = (int64_t[]){500, 20000, 60000, 300000, MIB}[random_below(&model.seed, 5)];
        slot->block = take(slot->site, (size_t)slot->bytes);
    }
    count(&model.all, slot->bytes);
    count(&model.sites[slot->site], slot->bytes);
    count(&model.name_y, slot->site ? slot->bytes : 0);
}

static void compare_with_model(void) {
    const tpi_profile *profile = snapshot();
    const tpi_arena_figures *figures = arena_named(profile, "device");
    double held = 0;
    for (int i = 0; i < SITES; i++) {
        const tpi_site *site = site_at(profile, "device", paths[i]);
        ck_assert_double_eq(site->usage.live_bytes.max, model.sites[i].level);
        assert_near(site->usage.peak_bytes.max, model.sites[i].high);
        held += site->at_peak_bytes.max;
    }
    assert_near(figures->usage.peak_bytes.max, model.all.high);
    assert_near(held, model.all.high);
    assert_near(usage_by_name(profile, "device", "y")->peak_bytes.max, model.name_y.high);
}

static void take_turns(int number) {
    while (sem_wait(&model.turns[number]) == 0 && model.turns_left) {
        for (int i = 0; i < 8; i++)
            change_slot(random_below(&model.seed, TPI_COUNT(model.slots)));
        if (--model.turns_left % 20 == 0)
            compare_with_model();
        sem_post(&model.turns[model.turns_left ? random_below(&model.seed, THREADS) : 0]);
    }
    sem_post(&model.turns[(number + 1) % THREADS]);
}

TEST_REPEATED(peaks_of_mixed_blocks_that_pass_between_threads_are_within_the_window, KINDS) {
    start(_i, THREADS);
    model.seed = (uint64_t)_i + 1;
    model.turns_left = 200;
    for (int i = 0; i < THREADS; i++)
        sem_init(&model.turns[i], 0, i == 0);
    on_threads(THREADS, take_turns);
    tp_arena_reset(arena);
    finish();
}

TEST(the_average_weighs_blocks_that_slack_paid_for) {
    start_fake_run("");
    arena = tp_arena_create("device");
    for (int round = 0; round < 5; round++) {
        void *block = take(0, MIB);
        pass_ms(10);
        give(block);
        pass_ms(30);
    }
    ck_assert_int_eq(tpi_local_find(arena)->batch.bytes.slack, MIB);
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_AVG_BYTES), MIB / 4);
    tp_finalize();
    start_fake_run("");
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_PEAK_BYTES), 0);
    finish();
}

static size_t may_hold;

static void fill_shelf_and_rest(int number) {
    sem_wait(&places);
    for (size_t i = 0; i < 12; i++) {
        give(take(0, (1 + i / 3) * MIB + (size_t)number * 8 * KIB));
        if (tp_arena_stat(arena, TP_STAT_RESIDENT_BYTES) > may_hold)
            ck_abort_msg("it holds %zu bytes", tp_arena_stat(arena, TP_STAT_RESIDENT_BYTES));
    }
    sem_post(&places);
    pthread_barrier_wait(&barrier);
}

TEST_REPEATED(the_shelves_of_idle_threads_keep_the_bound, 4) {
    start(_i % 2 ? SUPPLIED : OWN, 24);
    may_hold = 16 * MIB + (_i / 2 ? 6 * MIB : 13 * (4 * MIB + 200 * KIB) / 10);
    if (_i / 2)
        tp_arena_set(arena, TP_OPTION_RELEASE_THRESHOLD, 6 * MIB);
    sem_init(&places, 0, 1);
    on_threads(24, fill_shelf_and_rest);
    finish();
}

static void shelve_and_rest(int number) {
    for (int round = 0; round < 4; round++) {
        void *block = take(0, 7 * MIB);
        pthread_barrier_wait(&barrier);
        give(block);
        pthread_barrier_wait(&barrier);
    }
    if (number == 0) {
        tp_arena_set(arena, TP_OPTION_RELEASE_THRESHOLD, 0);
        ck_assert_uint_le(tp_arena_stat(arena, TP_STAT_RESIDENT_BYTES), 16 * MIB);
    }
    pthread_barrier_wait(&barrier);
}

TEST_REPEATED(a_new_threshold_reaches_the_slack_and_shelves_of_idle_threads, 2) {
    start(_i ? SUPPLIED : OWN, THREADS);
    on_threads(THREADS, shelve_and_rest);
    finish();
}

TEST(a_full_device_takes_shelved_blocks_back) {
    start(SUPPLIED, 1);
    device.budget = 4 * MIB;
    for (int round = 0; round < 3; round++)
        give(take(0, 3 * MIB));
    give(take(0, 4 * MIB));
    finish();
}
