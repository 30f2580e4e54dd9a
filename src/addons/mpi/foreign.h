/* When this library is preloaded into a program that was built on another MPI, the two MPIs take
 * each other's calls, and the program crashes. */
#ifndef TPI_MPI_FOREIGN_H
#define TPI_MPI_FOREIGN_H

#include <stdbool.h>

/* Gives whether that is so, and warns. With `argv`, which is for the time before main, it starts
 * the program afresh without the preload instead of returning. */
bool tpi_mpi_is_foreign(char **argv);

#endif
