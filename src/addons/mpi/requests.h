/* Which communicator a request or a matched message belongs to: waits do not say. */
#ifndef TPI_MPI_REQUESTS_H
#define TPI_MPI_REQUESTS_H

#include "addons/mpi/call.h"

/* The caller's own array of MPI_Request, or of MPI_Fint. */
typedef struct tpi_handles {
    const void *items;
    int count;
    bool fortran;
} tpi_handles;

/* `bytes` is what each MPI_Start of it moves. */
void tpi_request_keep(const tpi_call *call, tpi_handles request, uint64_t bytes);
/* Charges the call to the communicator of the first request that has one. */
void tpi_requests_find(tpi_call *call, tpi_handles requests);
void tpi_requests_started(tpi_call *call, tpi_handles requests);
/* After a wait or test, which leaves null those that it completed. */
void tpi_requests_finished(tpi_handles requests);

void tpi_message_keep(const tpi_call *call, MPI_Message message);
void tpi_message_find(tpi_call *call, MPI_Message message);

#endif
