/* A large job's reduction, in one process. Each rank has a clock of its own, in CPU time, which
 * waits for its children's as it would in the job. The first BLOCK ranks are all merged. A larger
 * child is a copy of the ranks so far, on other hosts. */
#include "base/compiler.h"
#include "core/analysis/conclude.h"
#include "core/profile/flatten.h"
#include "core/profile/series_trim.h"
#include "core/profile/wire.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RANKS = 16384, BLOCK = 512, TIMERS = 1000, CHILDREN = 10, RANKS_PER_HOST = 64 };
/* A series as large as one gets. */
enum { STRETCHES = 65, WIDTH = 4096, SINGLES = 130, TRACKED = 127, FEW_PROFILES = 4 };

static char names[TIMERS][32];

static void require(bool truth, const char *what) {
    if (truth)
        return;
    fprintf(stderr, "bench-mpi-merge: %s failed\n", what);
    exit(EXIT_FAILURE);
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The slow rank changes with the step. */
static double step_seconds(const tpi_timer *timer, int rank, size_t step) {
    return timer->inclusive.max * ((size_t)rank % SINGLES == step ? 2e-5 : 1e-5);
}

static void add_columns(tpi_profile *profile, size_t row, int rank) {
    tpi_series *series = &profile->series;
    tpi_spread *values = TPI_NEW(&profile->series_pool, tpi_spread, STRETCHES);
    tpi_single_time *times = TPI_NEW(&profile->series_pool, tpi_single_time, SINGLES);
    require(values && times, "allocating");
    for (size_t i = 0; i < SINGLES; i++) {
        float seconds = (float)step_seconds(&profile->timers[row], rank, i);
        times[i] = (tpi_single_time){seconds, seconds, seconds};
        values[i % STRETCHES] = tpi_spread_of(seconds * WIDTH, rank);
    }
    series->timers[series->timer_count++] = (tpi_track){"", row, values};
    series->single_timers[series->single_timer_count++] = (tpi_single_timer){row, times, NULL};
}

/* Ranks differ in their largest timers. */
static void add_series(tpi_profile *profile, int rank) {
    tpi_series *series = &profile->series;
    tpi_pool *pool = &profile->series_pool;
    series->stretches = TPI_NEW(pool, tpi_stretch, series->count = STRETCHES);
    series->singles = TPI_NEW(pool, tpi_single_step, series->single_count = SINGLES);
    series->timers = TPI_NEW(pool, tpi_track, TRACKED);
    series->single_timers = TPI_NEW(pool, tpi_single_timer, TRACKED);
    require(!pool->failed, "allocating");
    for (size_t i = 0; i < STRETCHES; i++)
        series->stretches[i] =
            (tpi_stretch){i ? 2 + (i - 1) * WIDTH : 1,
                          1 + i * WIDTH,
                          "",
                          tpi_spread_of(i ? 1e-3 * WIDTH : 1e-3, rank),
                          tpi_spread_of(0, rank),
                          tpi_spread_of(1e9, rank),
                          .slowest = {1 + i * WIDTH, 1e-3, .timer = i, .rank = rank}};
    for (size_t i = 0; i < SINGLES; i++)
        series->singles[i] =
            (tpi_single_step){i + 1 < SINGLES ? 1 + i * 2000 : 0, tpi_spread_of(1e-3, rank),
                              tpi_spread_of((size_t)rank % SINGLES == i ? 1e-3 : 5e-4, rank),
                              .host = profile->hosts[0].name};
    for (size_t row = 0; row < TRACKED; row++)
        add_columns(profile, row, rank);
    profile->meta.complete = true;
    profile->meta.steps = series->stretches[STRETCHES - 1].last_step;
    profile->meta.seconds = tpi_spread_of(1e-3 * (double)profile->meta.steps, rank);
    profile->meta.work_seconds = tpi_spread_of(profile->meta.seconds.max / 2, rank);
    require(tpi_series_trim(profile, series), "trimming");
}

static size_t bytes_of(const tpi_profile *profile) {
    return profile->pool.mapped + profile->series_pool.mapped;
}

static void make_rank(tpi_profile *profile, int rank) {
    char host[32];
    tpi_profile_init(profile);
    profile->meta.rank = rank;
    profile->timers = TPI_NEW(&profile->pool, tpi_timer, profile->timer_count = TIMERS);
    profile->hosts = TPI_NEW(&profile->pool, tpi_host, profile->host_count = 1);
    require(profile->timers && profile->hosts, "allocating");
    tpi_format(host, sizeof host, "node%d", rank / RANKS_PER_HOST);
    profile->hosts[0] = (tpi_host){.name = tpi_pool_string(&profile->pool, host), .ranks = 1};
    for (size_t i = 0; i < TIMERS; i++) {
        double seconds = 1.0 / (double)(1 + (i * 31 + (size_t)rank * 17) % 1009);
        tpi_spread spread = tpi_spread_of(seconds, rank);
        profile->timers[i] = (tpi_timer){names[i], i ? (i - 1) / CHILDREN : TPI_NONE, 1, 1,
                                         1,        .metrics = {spread, spread}};
    }
    require(tpi_profile_flatten(profile, profile->timers, rank), "flattening");
    add_series(profile, rank);
}

static void copy_to_other_hosts(tpi_profile *copy, const tpi_profile *profile) {
    tpi_text bytes = {0};
    char host[32];
    require(tpi_profile_pack(profile, &bytes) && tpi_profile_unpack(copy, bytes.data, bytes.length),
            "copying");
    for (size_t i = 0; i < copy->host_count; i++) {
        tpi_format(host, sizeof host, "node%zu", copy->host_count + i);
        require((copy->hosts[i].name = tpi_pool_string(&copy->pool, host)) != NULL, "allocating");
    }
    tpi_text_release(&bytes);
}

/* Merges `count` ranks into the first. Gives the time at which it is done. */
static double reduce(tpi_profile *profile, int first, int count) {
    double clock = 0;
    make_rank(profile, first);
    for (int step = 1; step < count; step *= 2) {
        tpi_profile child;
        tpi_text bytes = {0};
        if (step >= BLOCK)
            copy_to_other_hosts(&child, profile);
        double sent = step < BLOCK ? reduce(&child, first + step, step) : clock;
        double start = cpu_seconds();
        require(tpi_profile_pack(&child, &bytes), "packing");
        double packed = cpu_seconds();
        require(tpi_profile_absorb(profile, bytes.data, bytes.length), "merging");
        clock = TPI_MAX(clock, sent + packed - start) + cpu_seconds() - packed;
        tpi_text_release(&bytes);
        tpi_profile_release(&child);
    }
    return clock;
}

int main(void) {
    tpi_profile job;
    for (size_t i = 0; i < TIMERS; i++)
        tpi_format(names[i], sizeof names[i], "Solver::function_%zu()", i);
    make_rank(&job, 0);
    size_t one = bytes_of(&job);
    tpi_profile_release(&job);
    double seconds = reduce(&job, 0, RANKS), start = cpu_seconds();
    require(tpi_conclude(&job), "analysing");
    seconds += cpu_seconds() - start;
    require(job.series.single_count == SINGLES && job.efficiency.load_balance < 0.6, "the series");
    require(job.meta.ranks == RANKS && job.host_count == RANKS / RANKS_PER_HOST &&
                job.timers[TIMERS - 1].calls == RANKS,
            "counting");
    printf("Merging and analysing %d ranks of %d timers and a series, without the network\n", RANKS,
           TIMERS);
    printf("  longest path  %.4f s  (target: under 1) %s\n", seconds,
           seconds < 1 ? "ok" : "MISSED");
    printf("  rank 0 holds  %zu KiB, %.1f x its own profile  (target: under %d) %s\n",
           bytes_of(&job) >> 10, (double)bytes_of(&job) / (double)one, FEW_PROFILES,
           bytes_of(&job) < FEW_PROFILES * one ? "ok" : "MISSED");
    tpi_profile_release(&job);
}
