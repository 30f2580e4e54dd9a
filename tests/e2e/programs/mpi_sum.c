/* An MPI program, or a module, that knows nothing of tinyprof. Rank 0 prints the number of ranks.
 */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>

#if MPI_VERSION >= 4 || (defined OMPI_MAJOR_VERSION && OMPI_MAJOR_VERSION >= 5)
#define HAS_MPI_4
#endif

int start(void), meet(void), add(void), probe_in_threads(void), meet_by_pointer(void), finish(void);

static int (*volatile copied)(MPI_Comm);

int start(void) {
    int provided;
    copied = MPI_Barrier;
    return MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
}

/* A tail call, which hides this file from the function that it calls. */
int meet(void) {
    return MPI_Barrier(MPI_COMM_WORLD);
}

int add(void) {
    int rank, ranks = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("the sum is %d\n", ranks);
#ifdef HAS_MPI_4
    MPI_Request request;
    MPI_Bcast_init(&ranks, 1, MPI_INT, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Request_free(&request);
#endif
    return fflush(stdout);
}

static void *probe(void *barrier) {
    int found;
    pthread_barrier_wait(barrier);
    MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    return NULL;
}

int probe_in_threads(void) {
    pthread_t threads[8];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 8);
    for (int i = 0; i < 8; i++)
        pthread_create(threads + i, NULL, probe, &barrier);
    for (int i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
    return 0;
}

int meet_by_pointer(void) {
    int result = 0;
    for (int i = 0; i < 3; i++)
        result |= copied(MPI_COMM_WORLD);
    return result;
}

int finish(void) {
    return MPI_Finalize();
}

#ifdef EARLY
__attribute__((constructor)) static void start_early(void) {
    start();
}
#elif !defined MODULE
int main(void) {
    return start() || add() || meet() || finish();
}
#endif
