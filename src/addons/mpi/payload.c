#include "addons/mpi/payload.h"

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

static MPI_Count count_at(tpi_counts counts, int i) {
    return counts.item_bytes == sizeof(int) ? ((const int *)counts.items)[i]
                                            : ((const MPI_Count *)counts.items)[i];
}

MPI_Count tpi_sum(tpi_counts counts) {
    MPI_Count sum = 0;
    for (int i = 0; i < counts.count; i++)
        sum += count_at(counts, i);
    return sum;
}

uint64_t tpi_mixed_bytes(tpi_counts counts, const void *types, bool fortran) {
    uint64_t sum = 0;
    for (int i = 0; i < counts.count; i++)
        if (count_at(counts, i))
            sum += tpi_bytes(count_at(counts, i),
                             TPI_HANDLE_AT(Type, MPI_Datatype, types, i, fortran));
    return sum;
}
