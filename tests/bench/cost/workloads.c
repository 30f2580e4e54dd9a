/* One workload, with the profiler's calls and without them, in turns. Prints the CPU seconds of
 * each, and those of the other threads. The last word names the workload. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <tinyprof.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define CALLED __attribute__((noinline)) static void
enum { TURNS = 50 };

static tp_arena *arena;
static void *volatile kept;
static volatile int work;

CALLED untimed(void) {
    work = 1;
}

CALLED timed(void) {
    TP_BEGIN("work");
    work = 1;
    TP_END("work");
}

CALLED from_malloc(void) {
    free(kept = malloc(256));
}

CALLED small(void) {
    tp_arena_free(arena, kept = tp_arena_alloc(arena, 256));
}

CALLED large(void) {
    tp_arena_free(arena, kept = tp_arena_alloc(arena, 300 << 10));
}

CALLED tracked(void) {
    tp_arena_track(arena, &arena, 4096);
    tp_arena_untrack(arena, &arena);
}

CALLED flush(void) {
    tp_flush();
}

#ifdef WITH_MPI
static double in, out;

/* The functions that start with MPI_ are wrapped, and those with PMPI_ are not. */
#define MPI_WORKLOADS(P)                                                                           \
    CALLED P##_reduction(void) {                                                                   \
        P##_Allreduce(&in, &out, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);                          \
    }                                                                                              \
    CALLED P##_halo(void) {                                                                        \
        MPI_Request requests[2];                                                                   \
        P##_Irecv(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[0]);                        \
        P##_Isend(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[1]);                         \
        P##_Waitall(2, requests, MPI_STATUSES_IGNORE);                                             \
    }
MPI_WORKLOADS(MPI)
MPI_WORKLOADS(PMPI)
#endif

static const struct workload {
    const char *name;
    void (*with)(void), (*without)(void);
    long calls; /* in a turn */
} workloads[] = {
    {"timer", timed, untimed, 200000},
    {"small", small, from_malloc, 400000},
    {"large", large, from_malloc, 40000},
    {"tracked", tracked, untimed, 40000},
    {"flush", flush, untimed, 10},
#ifdef WITH_MPI
    {"reduction", MPI_reduction, PMPI_reduction, 60000},
    {"halo", MPI_halo, PMPI_halo, 20000},
#endif
};

static double read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double seconds_of(void (*call)(void), long calls) {
    /* A flush also waits for the disk. */
    clockid_t clock = call == flush ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;
    double start = read_clock(clock);
    for (long i = 0; i < calls; i++)
        call();
    return read_clock(clock) - start;
}

static void measure(const struct workload *w) {
    double with = 0, without = 0;
    TP_BEGIN("main");
    for (int turn = 0; turn < TURNS; turn++) {
        with += seconds_of(w->with, w->calls);
        without += seconds_of(w->without, w->calls);
    }
    TP_END("main");
    printf("result %.9g %.9g %ld\n", with, without, TURNS * w->calls);
}

static double seconds_of_other_threads(void) {
    return read_clock(CLOCK_PROCESS_CPUTIME_ID) - read_clock(CLOCK_THREAD_CPUTIME_ID);
}

int main(int argc, char **argv) {
    const char *name = argv[argc - 1];
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
#endif
    double others = seconds_of_other_threads();
    if (tp_initialize(argc, argv) != TP_OK || !(arena = tp_arena_create("bench")))
        return 1;
    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++)
        if (strcmp(workloads[i].name, name) == 0)
            measure(&workloads[i]);
    printf("others %g\n", seconds_of_other_threads() - others);
    tp_finalize();
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
