#include "addons/mpi/payload.h"

#include "addons/mpi/describe.h"

#include <stdlib.h>

/* With a count of 0, some libraries accept any type. */
uint64_t tpi_bytes(MPI_Count count, MPI_Datatype type) {
    MPI_Count size = 0;
    if (count <= 0 || type == MPI_DATATYPE_NULL)
        return 0;
    PMPI_Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

/* Libraries keep the size in bytes, whichever type the receive named. */
uint64_t tpi_received_bytes(const MPI_Status *status) {
    int count = 0;
    PMPI_Get_count(status, MPI_BYTE, &count);
    MPI_Count large = count;
    if (count == MPI_UNDEFINED)
        PMPI_Get_elements_x(status, MPI_BYTE, &large);
    return large > 0 ? (uint64_t)large : 0;
}

/* MPICH leaves an old count in the status of one that was cancelled. */
uint64_t tpi_arrived_bytes(const MPI_Status *status, uint64_t room, bool is_message) {
    int cancelled = 0;
    uint64_t bytes = tpi_received_bytes(status);
    if (is_message)
        PMPI_Test_cancelled(status, &cancelled);
    return cancelled || bytes > room ? 0 : bytes;
}

/* `ranks` may be NULL. */
static uint64_t bytes_for(tpi_blocks blocks, const int *ranks) {
    MPI_Count sum = 0;
    uint64_t mixed = 0;
    for (int i = 0; i < blocks.counts.count; i++) {
        MPI_Count count = ranks && ranks[i] == MPI_PROC_NULL ? 0 : tpi_count_at(blocks.counts, i);
        sum += count;
        if (count && blocks.types)
            mixed += tpi_bytes(count,
                               TPI_HANDLE_AT(Type, MPI_Datatype, blocks.types, i, blocks.fortran));
    }
    return blocks.types ? mixed : tpi_bytes(sum, blocks.type);
}

uint64_t tpi_blocks_bytes(tpi_blocks blocks) {
    return bytes_for(blocks, NULL);
}

uint64_t tpi_neighbor_bytes(tpi_blocks blocks, MPI_Comm comm, const tpi_shape *shape) {
    int count = 0;
    int *ranks =
        shape->reached < shape->neighbors ? tpi_neighbors(comm, shape->rank, &count) : NULL;
    uint64_t bytes = bytes_for(blocks, ranks);
    free(ranks);
    return bytes;
}
