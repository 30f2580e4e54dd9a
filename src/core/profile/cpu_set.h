/* The threads of one host that may run on the same CPUs. */
#ifndef TPI_PROFILE_CPU_SET_H
#define TPI_PROFILE_CPU_SET_H

#include "base/memory.h"

#include <stdint.h>

enum { TPI_MOST_CPU_SETS = 512 };

typedef struct tpi_cpu_set {
    const char *host, *cpus; /* "0-3,8" */
    uint64_t cpu_count, threads;
    /* The rest is of the busy threads, in the whole run with its pauses. */
    uint64_t busy_threads;
    uint64_t ranks; /* whose main thread is one of them */
    int rank;       /* the lowest that has one, or -1 */
    uint64_t involuntary_switches;
    double cpu_seconds, most_cpu_seconds; /* of all, and of the busiest */
    double queued_seconds;                /* ready, but without a CPU; 0 if unknown */
} tpi_cpu_set;

typedef struct tpi_cpu_sets {
    tpi_cpu_set *rows;
    size_t count;
} tpi_cpu_sets;

/* All but the names. */
void tpi_cpu_set_add(tpi_cpu_set *into, const tpi_cpu_set *other);

/* Past TPI_MOST_CPU_SETS it keeps those whose threads wait. What it adds goes into `pool`. A pool
 * is marked if memory runs out. */
void tpi_cpu_sets_merge(tpi_cpu_sets *into, const tpi_cpu_sets *other, tpi_pool *pool,
                        tpi_pool *scratch);

#endif
