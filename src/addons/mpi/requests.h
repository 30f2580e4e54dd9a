/* A request, from the call that makes it to the one that completes it. */
#ifndef TPI_MPI_REQUESTS_H
#define TPI_MPI_REQUESTS_H

#include "addons/mpi/fortran.h"
#include "addons/mpi/handles.h"

/* The caller's own array of MPI_Request, or of MPI_Fint. */
typedef struct tpi_requests {
    void *items;
    int count;
    bool fortran;
} tpi_requests;

TPI_INLINE void *tpi_request_place(tpi_requests requests, int i) {
    return (char *)requests.items + (size_t)i * tpi_request_bytes(requests.fortran);
}

TPI_INLINE MPI_Request tpi_request_at(tpi_requests requests, int i) {
    return TPI_HANDLE_AT(Request, MPI_Request, requests.items, i, requests.fortran);
}

/* `room` is for what it will receive or read, and may be 0. */
void tpi_request_began(const tpi_call *call, tpi_requests request, uint64_t room, bool is_message);
/* For a persistent one. */
void tpi_request_prepared(const tpi_call *call, tpi_requests request, uint64_t sent, uint64_t room,
                          int receiver);
void tpi_requests_started(tpi_call *call, tpi_requests requests);
/* Charges the call to the communicator of the first request that has one. */
void tpi_requests_find(tpi_call *call, tpi_requests requests);
/* The same for a wait or a test, which also marks them as awaited. */
void tpi_requests_await(tpi_call *call, tpi_requests requests);
/* `status` is NULL if it failed. False if it was a persistent one that had not been started. */
bool tpi_request_finished(tpi_ticket ticket, const void *place, const MPI_Status *status);

#endif
