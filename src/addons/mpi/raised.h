/* The error with which MPI has called one of the program's own handlers. MPICH 5 then returns
 * MPI_SUCCESS, though the call's arguments may be anything. Open MPI returns the error. */
#ifndef TPI_MPI_RAISED_H
#define TPI_MPI_RAISED_H

#include "base/compiler.h"

#include <mpi.h>

#ifdef OPEN_MPI
#define TPI_CLEAR_RAISED() ((void)0)
#define TPI_RAISED MPI_SUCCESS
#else
extern TPI_HIDDEN TPI_THREAD_LOCAL int tpi_raised;
#define TPI_CLEAR_RAISED() (tpi_raised = MPI_SUCCESS)
#define TPI_RAISED tpi_raised
#endif

typedef void tpi_error_handler(void *handle, int *code, ...);

/* A handler that calls `own`, and then sets tpi_raised. Past eight different ones, `own` itself. */
tpi_error_handler *tpi_handler_relay(tpi_error_handler *own);

#endif
