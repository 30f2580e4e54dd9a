/* How many bytes a call moved. Use these only after it has succeeded. */
#ifndef TPI_MPI_PAYLOAD_H
#define TPI_MPI_PAYLOAD_H

#include "addons/mpi/fortran.h"

#include <stdint.h>

/* An array of int, MPI_Fint or MPI_Count. */
typedef struct tpi_counts {
    const void *items;
    int count;
    size_t item_bytes;
} tpi_counts;

uint64_t tpi_bytes(MPI_Count count, MPI_Datatype type);
uint64_t tpi_received_bytes(const MPI_Status *status);
MPI_Count tpi_sum(tpi_counts counts);
/* Each count has a type of its own: an MPI_Datatype, or from Fortran an MPI_Fint. */
uint64_t tpi_mixed_bytes(tpi_counts counts, const void *types, bool fortran);

#endif
