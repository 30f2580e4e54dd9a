/* What a wrapper adds to an MPI call, beside two bare clock reads. The last word is the thread
 * level: single or multiple. */
#include "base/clock.h"

#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <tinyprof.h>

enum { CALLS = 20000, ROUNDS = 60 };

static double in, out;
static MPI_Request request;
static volatile int64_t sink;

static void read_clock_twice(void) {
    struct timespec now;
    for (int i = 0; i < 2; i++)
        if (!(sink = tpi_counter()))
            clock_gettime(CLOCK_MONOTONIC, &now);
}

/* Defines MPI_name, which is wrapped, and PMPI_name, which is not. */
#define BOTH(WORK) WORK(MPI) WORK(PMPI)
#define ALLREDUCE(P)                                                                               \
    static void P##_allreduce(void) {                                                              \
        P##_Allreduce(&in, &out, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);                          \
    }
#define EXCHANGE(P)                                                                                \
    static void P##_exchange(void) {                                                               \
        P##_Isend(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);                             \
        P##_Recv(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);                    \
        P##_Wait(&request, MPI_STATUS_IGNORE);                                                     \
    }
BOTH(ALLREDUCE)
BOTH(EXCHANGE)

static double cpu_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static void measure(void (*work)(void), double *least) {
    double start = cpu_nanoseconds();
    for (int i = 0; i < CALLS; i++)
        work();
    double each = (cpu_nanoseconds() - start) / CALLS;
    if (*least == 0 || each < *least)
        *least = each;
}

static void compare(const char *name, int calls, void (*wrapped)(void), void (*bare)(void)) {
    double with = 0, without = 0, clock = 0;
    for (int round = 0; round < ROUNDS; round++) {
        measure(wrapped, &with);
        measure(bare, &without);
        measure(read_clock_twice, &clock);
    }
    double added = (with - without) / calls;
    printf("  %-18s adds %5.1f ns a call  %.2f x two clock reads (target: at most 4) %s\n", name,
           added, added / clock, added <= 4 * clock ? "ok" : "MISSED");
}

int main(int argc, char **argv) {
    const char *word = argv[argc - 1];
    int level = strcmp(word, "multiple") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(&argc, &argv, level, &level);
    if (tp_initialize(argc, argv) != TP_OK)
        return 1;
    printf("MPI wrappers, thread level %s: best of %d rounds of %d\n", word, ROUNDS, CALLS);
    compare("Allreduce", 1, MPI_allreduce, PMPI_allreduce);
    compare("Isend, Recv, Wait", 3, MPI_exchange, PMPI_exchange);
    return MPI_Finalize();
}
