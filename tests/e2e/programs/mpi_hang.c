/* A ring of ranks that goes wrong in step 4, in the way that its argument names. With TIMED it has
 * timers and steps. What is stuck in its own code goes on once the file "go" exists. */
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifdef TIMED
#include <tinyprof.h>
#else
#define TP_BEGIN(name) ((void)0)
#define TP_END(name) ((void)0)
#define tp_step() ((void)0)
#endif

enum { STEPS = 6, BAD_STEP = 4, FROM_LEFT = 7, FROM_RIGHT = 8, ODD = 2 };

static const char *scene = "";
static int rank, ranks, step;
static MPI_Comm ring;

static bool now(const char *name) {
    return step == BAD_STEP && strcmp(scene, name) == 0;
}

static bool here(const char *name) {
    return rank == ODD && now(name);
}

static void await_go(void) {
    fclose(fopen("stuck", "w"));
    while (access("go", F_OK) != 0)
        usleep(10000);
}

static void solve(void) {
    TP_BEGIN("solve");
    if (here("stuck") || here("polls") || here("reversed"))
        await_go();
    if (here("stops"))
        raise(SIGSTOP);
    for (int i = 0; here("slow") && i < 80; i++) {
        TP_BEGIN("sweep");
        usleep(50000);
        TP_END("sweep");
    }
    TP_END("solve");
}

/* Once the first request is null, each test of it succeeds. */
static void poll_for(MPI_Request *requests, int count) {
    for (int left = count; left;) {
        TP_BEGIN("poll");
        left = 0;
        for (int i = 0, done; i < count; i++) {
            MPI_Test(&requests[i], &done, MPI_STATUS_IGNORE);
            left += !done;
        }
        TP_END("poll");
        usleep(200);
    }
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the mistakes are the point */
static void exchange(void) {
    int own, out = 0, in[2];
    MPI_Comm_rank(ring, &own);
    int left = (own + ranks - 1) % ranks, right = (own + 1) % ranks;
    MPI_Request requests[5] = {[4] = MPI_REQUEST_NULL};
    if (now("cycle"))
        MPI_Ssend(&out, 1, MPI_INT, right, 3, ring);
    for (int found = 0; now("probes") && rank == 0 && !found; usleep(200))
        MPI_Iprobe(ODD, 9, ring, &found, MPI_STATUS_IGNORE);
    MPI_Irecv(&in[0], 1, MPI_INT, left, FROM_LEFT, ring, &requests[0]);
    MPI_Irecv(&in[1], 1, MPI_INT, right, FROM_RIGHT, ring, &requests[1]);
    MPI_Isend(&out, 1, MPI_INT, here("unsent") ? MPI_PROC_NULL : left, FROM_RIGHT, ring,
              &requests[2]);
    MPI_Isend(&out, 1, MPI_INT, right, FROM_LEFT, ring, &requests[3]);
    if (now("polls"))
        poll_for(requests, 4);
    MPI_Waitall(5, requests, MPI_STATUSES_IGNORE);
}

/* The odd rank's extra call is never waited for, so it is one count ahead. */
static void reduce(void) {
    static int own, sum, spare;
    MPI_Request extra;
    if (here("counts"))
        MPI_Ibcast(&spare, 1, MPI_INT, 0, ring, &extra);
    if (here("collectives"))
        MPI_Bcast(&spare, 1, MPI_INT, 0, ring);
    MPI_Request request;
    if (now("counts")) {
        MPI_Ibarrier(ring, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, ring);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    scene = argv[1];
#ifdef TIMED
    tp_initialize(0, NULL);
#endif
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    ring = MPI_COMM_WORLD;
    if (strcmp(scene, "reversed") == 0)
        MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &ring);
    for (step = 1; step <= STEPS && !here("leaves"); step++) {
        TP_BEGIN("step");
        solve();
        exchange();
        reduce();
        TP_END("step");
        tp_step();
    }
    if (rank == ODD && strcmp(scene, "last") == 0)
        await_go();
    return MPI_Finalize();
}
