/* Decides where a call that has reached one of the MPI stubs belongs. */
#ifndef TPI_PRELOAD_MPI_ROUTE_H
#define TPI_PRELOAD_MPI_ROUTE_H

#include "base/compiler.h"

#include <stddef.h>

/* Gives the function to call, never NULL, and sees to it that later calls need not ask. `number` is
 * the stub's, in `targets` and in mpi_names.inc. Leaves errno alone. */
void *tpi_mpi_route(void **targets, size_t number, const void *caller);

#endif
