/* stepping HOW: steps whose story is known. With MPI, the slow rank changes with the step.
 *   marked, first    tp_step on all ranks, or only on rank 0
 *   world, copy      no tp_step, and a collective on the world or on a duplicate of it
 *   halves           no tp_step, and collectives only on a part of the world
 *   killed           like marked, but each rank ends by SIGTERM
 * Without MPI:
 *   many             300,000 short steps, one of which is slow
 *   unmarked         timers of 5 ms, and memory that grows */
#include <signal.h>
#include <string.h>
#include <unistd.h>
#ifndef UNAWARE
#include <tinyprof.h>
#else
#define tp_initialize(argc, argv) (void)0
#define tp_finalize() (void)0
#define tp_step() (void)0
#define TP_BEGIN(name) (void)0
#define TP_END(name) (void)0
#endif

#ifdef WITH_MPI
#include <mpi.h>

int main(int argc, char **argv) {
    const char *how = argv[argc - 1];
    int rank = 0, ranks = 0;
    MPI_Comm comm = MPI_COMM_WORLD;
    MPI_Init(&argc, &argv);
    tp_initialize(0, NULL);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    if (strcmp(how, "copy") == 0)
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    if (strcmp(how, "halves") == 0)
        MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &comm);
    for (int step = 1; step <= 6; step++) {
        TP_BEGIN("work");
        if (step % ranks == rank)
            usleep(100000);
        TP_END("work");
        MPI_Allreduce(MPI_IN_PLACE, &argc, 1, MPI_INT, MPI_MAX, comm);
        if (strchr("mk", *how) || (*how == 'f' && !rank))
            tp_step();
    }
    if (*how == 'k') {
        MPI_Barrier(comm);
        raise(SIGTERM);
    }
    tp_finalize();
    return MPI_Finalize();
}
#else
int main(int argc, char **argv) {
    int is_many = strcmp(argv[argc - 1], "many") == 0;
    tp_initialize(0, NULL);
    for (int step = 1; step <= (is_many ? 300000 : 100); step++) {
        TP_BEGIN("solve");
        if (!is_many) {
            memset(tp_arena_alloc(tp_arena_default(), 1 << 19), 1, 1 << 19);
            usleep(5000);
        }
        TP_END("solve");
        if (step == 140001) {
            TP_BEGIN("write");
            usleep(1500000);
            TP_END("write");
        }
        if (is_many)
            tp_step();
    }
    return tp_finalize();
}
#endif
