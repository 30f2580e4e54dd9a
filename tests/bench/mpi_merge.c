/* A large job's reduction, in one process. Every merge is really made, and timed in CPU time. Each
 * rank has a clock of its own, which waits for its children's as it would in the job. */
#include "base/compiler.h"
#include "core/profile/flatten.h"
#include "core/profile/wire.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RANKS = 16384, TIMERS = 1000, CHILDREN = 10, RANKS_PER_HOST = 64 };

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
}

/* Merges `count` ranks into the first. Gives the time at which it is done. */
static double reduce(tpi_profile *profile, int first, int count) {
    double clock = 0;
    make_rank(profile, first);
    for (int step = 1; step < count; step *= 2) {
        tpi_profile child;
        tpi_text bytes = {0};
        double sent = reduce(&child, first + step, step), start = cpu_seconds();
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
    double seconds = reduce(&job, 0, RANKS);
    require(job.meta.ranks == RANKS && job.timers[TIMERS - 1].calls == RANKS, "counting");
    printf("Merging %d ranks of %d timers, without the network\n", RANKS, TIMERS);
    printf("  longest path  %.4f s  (target: under 0.1) %s\n", seconds,
           seconds < 0.1 ? "ok" : "MISSED");
    printf("  rank 0 holds  %zu KiB\n", job.pool.mapped >> 10);
    tpi_profile_release(&job);
}
