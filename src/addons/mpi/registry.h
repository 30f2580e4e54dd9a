/* The records of the live communicators, and of the latest freed ones. Nothing here calls MPI. */
#ifndef TPI_MPI_REGISTRY_H
#define TPI_MPI_REGISTRY_H

#include "addons/mpi/record.h"

extern TPI_HIDDEN tpi_lock tpi_comms_lock;
/* Every record, unused ones and the next two included. The list is only pushed onto. */
extern TPI_HIDDEN tpi_comm *tpi_comms;
/* Takes the calls that name no communicator that we know. */
extern TPI_HIDDEN tpi_comm tpi_no_comm;
/* The sum of the records that were freed before the latest TPI_FREED_KEPT. */
extern TPI_HIDDEN tpi_comm tpi_older_comms;

/* NULL if it has no record. It takes no lock if it has one. */
tpi_comm *tpi_comm_find(MPI_Comm handle);
/* Gives &tpi_no_comm if memory ran out. */
tpi_comm *tpi_comm_add(MPI_Comm handle, const tpi_shape *shape, const tpi_about *about);
void tpi_comm_freed(tpi_comm *record, uint64_t serial, int64_t resident_change);

/* For a new run: drops all figures and the freed records; with `live_too`, every record. */
void tpi_comms_reset(bool live_too);

#endif
