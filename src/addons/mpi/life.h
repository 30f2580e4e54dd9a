/* The library's life: loading, MPI_Init, runs, and MPI's end. */
#ifndef TPI_MPI_LIFE_H
#define TPI_MPI_LIFE_H

#include "core/run/addon.h"

/* NULL if the core is of another release. Then every wrapper only passes its call on. */
extern TPI_HIDDEN const tpi_core *tpi_mpi_core;

void tpi_mpi_before_init(void);
/* Gives `result`. */
int tpi_mpi_after_init(int result);
void tpi_mpi_before_abort(void);

/* Whether MPI may be called. */
bool tpi_mpi_is_running(void);

/* Sets tp_last_error, and gives `status`. */
tp_status tpi_mpi_fail(tp_status status, const char *message);

#endif
