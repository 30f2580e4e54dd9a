/* How many bytes a call moved. Use these only after it has succeeded. */
#ifndef TPI_MPI_PAYLOAD_H
#define TPI_MPI_PAYLOAD_H

#include "addons/mpi/fortran.h"
#include "addons/mpi/registry.h"

#include <stdint.h>

/* An array of int, MPI_Fint or MPI_Count. */
typedef struct tpi_counts {
    const void *items;
    int count;
    size_t item_bytes;
} tpi_counts;

static inline MPI_Count tpi_count_at(tpi_counts counts, int i) {
    return counts.item_bytes == sizeof(int) ? ((const int *)counts.items)[i]
                                            : ((const MPI_Count *)counts.items)[i];
}

uint64_t tpi_bytes(MPI_Count count, MPI_Datatype type);
uint64_t tpi_received_bytes(const MPI_Status *status);
/* 0 for a message that was cancelled, or did not fit. */
uint64_t tpi_arrived_bytes(const MPI_Status *status, uint64_t room, bool is_message);

/* The blocks that a collective sends. */
typedef struct tpi_blocks {
    tpi_counts counts;
    MPI_Datatype type;
    const void *types; /* if each has its own: an MPI_Datatype, or from Fortran an MPI_Fint */
    bool fortran;
} tpi_blocks;

uint64_t tpi_blocks_bytes(tpi_blocks blocks);
/* Leaves out those for MPI_PROC_NULL. */
uint64_t tpi_neighbor_bytes(tpi_blocks blocks, MPI_Comm comm, const tpi_shape *shape);

#endif
