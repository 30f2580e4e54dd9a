/* Messages whose senders, receivers and sizes test_mpi_peers.py knows. The first word is the
 * scene. */
#include <mpi.h>
#include <pthread.h>
#include <string.h>
#include <tinyprof.h>
#include <tinyprof/mpi.h>

enum { ROOM = 8192, THREADS = 3, EACH = 2000 };

static char out[ROOM], in[ROOM];
static int rank, ranks;

/* To the next rank of `comm`. */
static void pass_on(MPI_Comm comm, int bytes) {
    int own, size;
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    MPI_Sendrecv(out, bytes, MPI_BYTE, (own + 1) % size, 0, in, ROOM, MPI_BYTE,
                 (own + size - 1) % size, 0, comm, MPI_STATUS_IGNORE);
}

static MPI_Comm reversed(void) {
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
    return comm;
}

/* Each kind has a size of its own, which is one bit of the total. */
static void kinds(void) {
    MPI_Comm comm = reversed();
    MPI_Request requests[2];
    int own = ranks - 1 - rank, next = (own + 1) % ranks, last = (own + ranks - 1) % ranks;
    pass_on(comm, 1);
    MPI_Sendrecv_replace(in, 2, MPI_BYTE, next, 0, last, 0, comm, MPI_STATUS_IGNORE);
    MPI_Irecv(in, ROOM, MPI_BYTE, last, 0, comm, &requests[0]);
    MPI_Issend(out, 1, MPI_INT, next, 0, comm, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Irecv(in, ROOM, MPI_BYTE, last, 0, comm, &requests[0]);
    MPI_Send(out, 0, MPI_BYTE, next, 0, comm);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Send(out, 100, MPI_BYTE, MPI_PROC_NULL, 0, comm);
    MPI_Sendrecv(out, 100, MPI_BYTE, MPI_PROC_NULL, 0, in, 100, MPI_BYTE, MPI_PROC_NULL, 0, comm,
                 MPI_STATUS_IGNORE);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Send(out, 100, MPI_BYTE, ranks, 0, comm);
    MPI_Bcast(out, 1000, MPI_BYTE, 0, comm);
    MPI_Recv_init(in, ROOM, MPI_BYTE, last, 0, comm, &requests[0]);
    MPI_Send_init(out, 8, MPI_BYTE, next, 0, comm, &requests[1]);
    MPI_Comm_free(&comm);
    for (int i = 0; i < 2; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* For four ranks. */
static void communicators(void) {
    MPI_Comm half, inter, copy;
    pass_on(MPI_COMM_WORLD, 1);
    pass_on(MPI_COMM_SELF, 2);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    MPI_Comm_dup(half, &copy);
    pass_on(copy, 4);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &inter);
    MPI_Sendrecv(out, 8, MPI_BYTE, 1 - rank / 2, 0, in, ROOM, MPI_BYTE, 1 - rank / 2, 0, inter,
                 MPI_STATUS_IGNORE);
    /* These take the handles and the records of those before them. */
    for (int i = 0; i < 300; i++) {
        MPI_Comm_free(&half);
        MPI_Comm_split(MPI_COMM_SELF, 0, 0, &half);
    }
    half = reversed();
    pass_on(half, 16);
}

static void pauses(void) {
    MPI_Request requests[2];
    pass_on(MPI_COMM_WORLD, 1);
    tp_reset();
    pass_on(MPI_COMM_WORLD, 2);
    tp_pause();
    pass_on(MPI_COMM_WORLD, 4);
    MPI_Recv_init(in, ROOM, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Send_init(out, 8, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Startall(2, requests);
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it knows no persistent requests */
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    tp_resume();
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Pcontrol(0);
    pass_on(MPI_COMM_WORLD, 32);
    MPI_Bcast(out, 64, MPI_BYTE, 0, MPI_COMM_WORLD);
    MPI_Pcontrol(1);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void *send_to_self(void *comm) {
    char got[3];
    for (int i = 0; i < EACH; i++)
        MPI_Sendrecv(out, 3, MPI_BYTE, 0, 0, got, 3, MPI_BYTE, 0, 0, *(MPI_Comm *)comm,
                     MPI_STATUS_IGNORE);
    return NULL;
}

static void threads(void) {
    pthread_t all[THREADS];
    MPI_Comm comms[THREADS];
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_SELF, &comms[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&all[i], NULL, send_to_self, &comms[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(all[i], NULL);
}

int main(int argc, char **argv) {
    const char *scene = argv[1];
    int level = strcmp(scene, "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm job = MPI_COMM_WORLD;
    if (strcmp(scene, "part") == 0) {
        MPI_Comm_split(MPI_COMM_WORLD, rank ? 0 : MPI_UNDEFINED, -rank, &job);
        if (rank)
            tp_mpi_set_communicator(job);
    }
    if (job != MPI_COMM_NULL)
        tp_initialize(0, NULL);
    if (strcmp(scene, "again") == 0) {
        pass_on(MPI_COMM_WORLD, 1);
        tp_finalize();
        pass_on(MPI_COMM_WORLD, 2);
        tp_initialize(0, NULL);
    }
    if (strcmp(scene, "kinds") == 0)
        kinds();
    else if (strcmp(scene, "communicators") == 0)
        communicators();
    else if (strcmp(scene, "pauses") == 0)
        pauses();
    else if (strcmp(scene, "threads") == 0)
        threads();
    else
        pass_on(MPI_COMM_WORLD, 100 + rank);
    return MPI_Finalize();
}
