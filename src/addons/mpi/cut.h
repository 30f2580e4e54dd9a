/* Where a program that marks no steps is cut: at the end of each blocking collective that the whole
 * world takes part in. All ranks come to those in the same order, on whichever communicator. */
#ifndef TPI_MPI_CUT_H
#define TPI_MPI_CUT_H

#include "addons/mpi/call.h"

TPI_INLINE bool tpi_is_blocking_collective(int operation) {
    switch (operation) {
    case TPI_MPI_Barrier:
    case TPI_MPI_Bcast:
    case TPI_MPI_Reduce:
    case TPI_MPI_Allreduce:
    case TPI_MPI_Scan:
    case TPI_MPI_Exscan:
    case TPI_MPI_Reduce_scatter_block:
    case TPI_MPI_Reduce_scatter:
    case TPI_MPI_Gather:
    case TPI_MPI_Gatherv:
    case TPI_MPI_Scatter:
    case TPI_MPI_Scatterv:
    case TPI_MPI_Allgather:
    case TPI_MPI_Allgatherv:
    case TPI_MPI_Alltoall:
    case TPI_MPI_Alltoallv:
    case TPI_MPI_Alltoallw:
        return true;
    default:
        return false;
    }
}

/* `operation` is a constant, so other calls pay nothing. */
TPI_INLINE void tpi_call_cut(const tpi_call *call, int operation) {
    if (tpi_is_blocking_collective(operation) && call->counted &&
        call->record->shape.size == tpi_world_size)
        tpi_mpi_core->cut(call->end);
}

#endif
