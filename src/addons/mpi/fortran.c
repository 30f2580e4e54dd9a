#include "addons/mpi/fortran.h"

#include "addons/mpi/table.h"
#include "base/compiler.h"

#if defined TPI_MPI_FORTRAN && !defined OPEN_MPI

typedef void with_index(MPI_Fint *, MPI_Fint *, MPI_Fint *, void *, MPI_Fint *);
typedef void with_two_answers(MPI_Fint *, MPI_Fint *, MPI_Fint *, MPI_Fint *, void *, MPI_Fint *);

/* It should be 1, but mpi_f08 of MPICH 4.0 counts from 0. So each procedure is tried once, on one
 * request that is complete. Beside the index it may give a flag or a count, and neither is 0. */
int tpi_fortran_first_index(int operation, void (*procedure)(void)) {
    static enum { UNTRIED, FROM_0, FROM_1 } known[TPI_OPERATIONS];
    if (TPI_UNLIKELY(TPI_LOAD(known[operation]) == UNTRIED)) {
        MPI_Request nothing;
        PMPI_Irecv(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_SELF, &nothing);
        MPI_Fint one = 1, request = PMPI_Request_c2f(nothing), answers[] = {1, 1}, error;
        tpi_status_room status;
        if (operation == TPI_MPI_Waitany)
            ((with_index *)procedure)(&one, &request, answers, &status, &error);
        else
            ((with_two_answers *)procedure)(&one, &request, answers, answers + 1, &status, &error);
        TPI_STORE(known[operation], answers[0] && answers[1] ? FROM_1 : FROM_0);
    }
    return TPI_LOAD(known[operation]) == FROM_1;
}

#else

int tpi_fortran_first_index(int operation, void (*procedure)(void)) {
    (void)operation, (void)procedure;
    return 1;
}

#endif
