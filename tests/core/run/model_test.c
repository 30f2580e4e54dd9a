/* Seeded random calls, against a model that does everything the slow and obvious way. The threads
 * take turns under a lock, so that the model knows the true order of events. */
#include "support/run.h"

#include <pthread.h>

/* A path is a number in base 4: each digit from 1 to 3 is a name, and 0 is the top. */
enum { NAMES = 3, PATHS = 256, BLOCKS = 300, THREADS = 4, OPERATIONS = 30000 };
static const char *const names[] = {TPI_UNPROFILED, "a", "b", "c"};

typedef struct level {
    double live, peak;
} level;

static struct {
    struct {
        uint64_t calls[THREADS], allocs, frees;
        double inclusive[THREADS], exclusive[THREADS], at_peak, area;
        level bytes;
    } paths[PATHS];
    level names[NAMES + 1], arena;
    int open[THREADS];
    double elapsed;
    struct {
        void *at;
        size_t bytes;
        int path;
    } blocks[BLOCKS];
} model;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static tp_arena *arena;
static uint64_t seed;
static int size_bits;

static bool move(level *l, double bytes) {
    l->live += bytes;
    bool new_peak = l->live > l->peak;
    l->peak = new_peak ? l->live : l->peak;
    return new_peak;
}

static void account(int path, double bytes, bool is_alloc) {
    *(is_alloc ? &model.paths[path].allocs : &model.paths[path].frees) += 1;
    move(&model.paths[path].bytes, bytes);
    move(&model.names[path % 4], bytes);
    if (move(&model.arena, bytes))
        for (int p = 0; p < PATHS; p++)
            model.paths[p].at_peak = model.paths[p].bytes.live;
}

static void let_time_pass(double ms) {
    pass_ms(ms);
    model.elapsed += ms;
    for (int p = 0; p < PATHS; p++)
        model.paths[p].area += model.paths[p].bytes.live * ms;
    for (int t = 0; t < THREADS; t++) {
        model.paths[model.open[t]].exclusive[t] += ms;
        for (int p = model.open[t]; p; p /= 4)
            model.paths[p].inclusive[t] += ms;
    }
}

static void change_a_block(int path) {
    size_t slot = random_below(&seed, BLOCKS);
    size_t bytes = random_below(&seed, (size_t)8 << random_below(&seed, size_bits));
    uint64_t kind = random_below(&seed, 4);
    void *old = model.blocks[slot].at;
    if (old)
        account(model.blocks[slot].path, -(double)model.blocks[slot].bytes, false);
    if (old && kind) {
        tp_arena_free(arena, old);
        model.blocks[slot].at = NULL;
        return;
    }
    model.blocks[slot].at = old         ? tp_arena_realloc(arena, old, bytes)
                            : kind == 1 ? tp_arena_alloc_aligned(arena, 128, bytes)
                                        : tp_arena_alloc(arena, bytes);
    model.blocks[slot].bytes = bytes;
    model.blocks[slot].path = path;
    account(path, (double)bytes, true);
}

static void end_one(int thread) {
    tp_end(names[model.open[thread] % 4]);
    model.open[thread] /= 4;
}

static void operate(int thread) {
    int path = model.open[thread], name = 1 + (int)random_below(&seed, NAMES);
    uint64_t choice = random_below(&seed, 20);
    if (choice < 2 && path < PATHS / 4) {
        tp_begin(names[name]);
        model.open[thread] = 4 * path + name;
        model.paths[4 * path + name].calls[thread]++;
    } else if (choice < 4 && path) {
        end_one(thread);
    } else if (choice < 6) {
        let_time_pass(name);
    } else {
        change_a_block(path);
    }
}

static void play(int thread) {
    for (int i = 0; i < OPERATIONS; i++) {
        pthread_mutex_lock(&lock);
        operate(thread);
        while (i == OPERATIONS - 1 && model.open[thread])
            end_one(thread);
        if (i % 5000 == 0)
            snapshot();
        pthread_mutex_unlock(&lock);
        if (i % 16 == 0)
            sched_yield();
    }
}

static char *spell(char *at, int path) {
    *at = '\0';
    if (path >= 4)
        at = stpcpy(spell(at, path / 4), "/");
    return path ? stpcpy(at, names[path % 4]) : at;
}

static void compare_spread(tpi_spread spread, const double *ms, const uint64_t *calls) {
    double least = 1e300, most = 0, sum = 0, threads = 0;
    for (int t = 0; t < THREADS; t++) {
        least = calls[t] ? TPI_MIN(least, ms[t]) : least;
        most = TPI_MAX(most, ms[t]);
        sum += ms[t];
        threads += calls[t] > 0;
    }
    assert_ms(spread.min, least);
    assert_ms(spread.avg, sum / threads);
    assert_ms(spread.max, most);
}

/* `slack` is how far a peak may be off, in bytes. */
static void compare(double slack) {
    const tpi_profile *profile = snapshot();
    double at_peak = 0;
    for (int p = 0; p < PATHS; p++) {
        char path[16];
        uint64_t calls = 0;
        spell(path, p);
        for (int t = 0; t < THREADS; t++)
            calls += model.paths[p].calls[t];
        if (calls) {
            const tpi_timer *timer = timer_at(profile, path);
            ck_assert_uint_eq(timer->calls, calls);
            compare_spread(timer->inclusive, model.paths[p].inclusive, model.paths[p].calls);
            compare_spread(timer->exclusive, model.paths[p].exclusive, model.paths[p].calls);
        }
        if (!model.paths[p].allocs)
            continue;
        const tpi_site *site = site_at(profile, "a", path);
        ck_assert_uint_eq(site->usage.allocs, model.paths[p].allocs);
        ck_assert_uint_eq(site->usage.frees, model.paths[p].frees);
        ck_assert_double_eq(site->usage.live_bytes.max, model.paths[p].bytes.live);
        ck_assert_double_eq_tol(site->usage.peak_bytes.max, model.paths[p].bytes.peak, slack);
        double average = TPI_MIN(model.paths[p].area / model.elapsed, site->usage.peak_bytes.max);
        ck_assert_double_eq_tol(site->usage.avg_bytes.max, average, 1);
        if (slack < 1)
            ck_assert_double_eq(site->at_peak_bytes.max, model.paths[p].at_peak);
        at_peak += site->at_peak_bytes.max;
    }
    for (int name = 0; name <= NAMES; name++)
        ck_assert_double_eq_tol(usage_by_name(profile, "a", names[name])->peak_bytes.max,
                                model.names[name].peak, slack);
    double peak = arena_named(profile, "a")->usage.peak_bytes.max;
    ck_assert_double_eq_tol(peak, model.arena.peak, slack);
    ck_assert_double_eq_tol(at_peak, peak, slack);
    ck_assert_double_eq((double)tp_arena_stat(arena, TP_STAT_PEAK_BYTES), peak);
    tp_arena_destroy(arena);
}

static void start(int repeat) {
    seed = 100 + repeat;
    size_bits = 7 + 4 * (repeat % 4);
    start_fake_run(repeat / 4 ? "tiny_profiler.allocator = system" : "");
    arena = tp_arena_create("a");
}

TEST_REPEATED(one_thread_matches_the_model_exactly, 8) {
    start(_i);
    play(0);
    compare(0.5);
}

TEST_REPEATED(several_threads_match_the_model_within_64_kib_each, 8) {
    start(_i);
    on_threads(THREADS, play);
    compare(THREADS * 64 * KIB);
}
