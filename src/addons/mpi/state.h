/* What every part of the MPI library reads. Only life.c changes it. */
#ifndef TPI_MPI_STATE_H
#define TPI_MPI_STATE_H

#include "core/run/addon.h"

/* NULL if the core is of another release. Then every wrapper only passes its call on. */
extern TPI_HIDDEN const tpi_core *tpi_mpi_core;
extern TPI_HIDDEN bool tpi_mpi_threaded; /* MPI_THREAD_MULTIPLE */
extern TPI_HIDDEN int tpi_world_size;

enum {
    TPI_MONITOR_OFF,
    TPI_MONITOR_IDLE, /* outside a run: it only keeps track of communicators and requests */
    TPI_MONITOR_ON
};
extern TPI_HIDDEN int tpi_monitor;

/* Sets tp_last_error, and gives `status`. */
tp_status tpi_mpi_fail(tp_status status, const char *message);

#endif
