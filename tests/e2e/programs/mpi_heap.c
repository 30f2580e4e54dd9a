/* Rank r holds (r + 1) times 32 MiB in make_mesh. Only rank 1 has the 2 MiB of make_halo. */
#include <mpi.h>
#include <stdlib.h>

static void *volatile mesh, *volatile halo;

__attribute__((noinline)) static void make_mesh(size_t bytes) {
    mesh = malloc(bytes);
}

__attribute__((noinline)) static void make_halo(void) {
    halo = malloc(2 << 20);
}

int main(int argc, char **argv) {
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    make_mesh((size_t)(rank + 1) * (32 << 20));
    if (rank == 1)
        make_halo();
    return MPI_Finalize();
}
