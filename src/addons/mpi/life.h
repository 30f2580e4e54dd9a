/* The library's life: loading, MPI_Init, runs, and MPI's end. */
#ifndef TPI_MPI_LIFE_H
#define TPI_MPI_LIFE_H

void tpi_mpi_before_init(void);
/* Gives `result`. */
int tpi_mpi_after_init(int result);

#endif
