/* Diffusion along a rod that is shared among MPI ranks. The last rank has the most work, so that
 * the report has a rank to blame. Run it with `make run-mpi`. */
#include <mpi.h>
#include <stdio.h>
#include <tinyprof.h>

/* u[0] and u[cells + 1] are copies of the neighbours' end cells. */
static void exchange(double *u, int cells, MPI_Comm rod) {
    TP_FUNCTION();
    int left = 0, right = 0;
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Cart_shift(rod, 0, 1, &left, &right);
    MPI_Irecv(&u[0], 1, MPI_DOUBLE, left, 0, rod, &requests[0]);
    MPI_Irecv(&u[cells + 1], 1, MPI_DOUBLE, right, 1, rod, &requests[1]);
    MPI_Isend(&u[cells], 1, MPI_DOUBLE, right, 0, rod, &requests[2]);
    MPI_Isend(&u[1], 1, MPI_DOUBLE, left, 1, rod, &requests[3]);
    MPI_Waitall(4, requests, statuses);
}

/* Gives this rank's heat. */
static double diffuse(double *u, int cells) {
    TP_FUNCTION();
    double before = u[0], heat = 0;
    for (int i = 1; i <= cells; i++) {
        double here = u[i];
        u[i] += 0.25 * (before - 2 * here + u[i + 1]);
        before = here;
        heat += u[i];
    }
    return heat;
}

static void simulate(MPI_Comm rod, int cells, int steps) {
    TP_FUNCTION();
    int rank = 0;
    MPI_Comm_rank(rod, &rank);
    tp_arena *arena = tp_arena_create("field");
    double *u = tp_arena_calloc(arena, (size_t)cells + 2, sizeof *u), total = 0;
    if (!u) {
        fprintf(stderr, "%s\n", tp_last_error());
        MPI_Abort(rod, 1);
        return;
    }
    u[1] = rank == 0;
    for (int step = 0; step < steps; step++) {
        exchange(u, cells, rod);
        double heat = diffuse(u, cells);
        MPI_Allreduce(&heat, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        tp_step();
    }
    if (rank == 0)
        printf("total heat after %d steps: %.6f\n", steps, total);
    tp_arena_destroy(arena);
}

int main(int argc, char **argv) {
    int rank = 0, ranks = 1, cells = 100000, steps = 10, periodic = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    /* Every rank gets the same status, so they all leave together. */
    if (tp_initialize(argc, argv) != TP_OK) {
        MPI_Finalize();
        return 1;
    }
    if (tp_params_int(tp_params_global(), "halo.cells", &cells) == TP_BAD_VALUE ||
        tp_params_int(tp_params_global(), "halo.steps", &steps) == TP_BAD_VALUE || cells < 1 ||
        cells > 1 << 28) {
        fprintf(stderr, "halo.cells (1 to 2^28) and halo.steps must be whole numbers\n");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }

    MPI_Comm rod;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &periodic, 0, &rod);
    MPI_Comm_set_name(rod, "rod");
    simulate(rod, rank == ranks - 1 ? 2 * cells : cells, steps);
    MPI_Comm_free(&rod);

    tp_status status = tp_finalize();
    MPI_Finalize();
    return status != TP_OK;
}
