/* A run with something in every section of a report: uneven ranks (with WITH_MPI) or threads (with
 * OpenMP), a timer of one rank, a function that computes, and an arena with a refusal and a bad
 * free. The uneven work is sleep, so that a busy machine does not change the story. */
#include <stdlib.h>
#include <time.h>
#include <tinyprof.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { STEPS = 12, THREADS = 3, KIB = 1024 };
static int rank, ranks = 1;
static volatile double sink;

static void rest(int milliseconds) {
    nanosleep(&(struct timespec){0, milliseconds * 1000000L}, NULL);
}

__attribute__((noinline)) static void relax(void) {
    for (clock_t end = clock() + CLOCKS_PER_SEC / 50; clock() < end;)
        for (int i = 0; i < 100000; i++)
            sink = sink * 0.5 + i;
}

static void push(void) {
    TP_SCOPE("push");
#ifdef _OPENMP
#pragma omp parallel for num_threads(THREADS) schedule(static, 1)
    for (int i = 0; i < THREADS; i++) {
        TP_SCOPE("tile");
        rest(i == 1 ? 40 : 5);
    }
#else
    rest(2 + 3 * rank);
#endif
}

static void take_step(tp_arena *fields) {
    TP_SCOPE("step");
    push();
    TP_BEGIN("solve");
    void *scratch = tp_arena_alloc(fields, (size_t)(rank + 1) * 300 * KIB);
    relax();
    tp_arena_free(fields, scratch);
    TP_END("solve");
    if (rank == 1) {
        TP_SCOPE("output");
        rest(60);
    }
#ifdef WITH_MPI
    TP_SCOPE("reduce");
    int sum;
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
#endif
}

int main(int argc, char **argv) {
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
    tp_initialize(argc, argv);
    tp_arena *fields = tp_arena_create("fields");
    TP_BEGIN("init");
    void *mesh = tp_arena_alloc(fields, (size_t)(ranks - rank) * 1152 * KIB);
    void *refused = tp_arena_alloc(fields, (size_t)KIB * KIB * KIB);
    void *twice = tp_arena_alloc(fields, 100);
    tp_arena_free(fields, twice);
    tp_arena_free(fields, twice);
    TP_END("init");
    for (int step = 0; step < STEPS; step++) {
        take_step(fields);
        tp_step();
    }
    int status = tp_finalize();
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return status || !mesh || refused;
}
