/* What the Fortran module declares of <tinyprof/mpi.h>. The module has only interfaces to these, so
 * a program that does not call them needs no MPI. */
#include "addons/mpi/state.h"
#include "tinyprof/mpi.h"

#ifndef TPI_MPI_PRELOADED

/* MPI aborts at a conversion while it is not running. */
static MPI_Comm converted(int comm) {
    int initialized = 0, finalized = 1;
    PMPI_Initialized(&initialized);
    PMPI_Finalized(&finalized);
    if (!initialized || finalized)
        return MPI_COMM_NULL;
#ifdef MPI_ABI_VERSION
    return PMPI_Comm_fromint(comm);
#else
    return PMPI_Comm_f2c(comm);
#endif
}

TP_API void tp_mpi_private_set_communicator(int comm, int *status);
void tp_mpi_private_set_communicator(int comm, int *status) {
    *status = (int)tp_mpi_set_communicator(converted(comm));
}

TP_API void tp_mpi_private_set_communicator_or_warn(int comm);
void tp_mpi_private_set_communicator_or_warn(int comm) {
    int status = TP_OK;
    tp_mpi_private_set_communicator(comm, &status);
    if (status != TP_OK && tpi_mpi_core)
        tpi_mpi_core->warn("%s", tp_last_error());
}

#endif
