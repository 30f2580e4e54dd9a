/* Waits and tests. MPI erases the requests that one completes, so they are copied before it. Only a
 * status says what a receive got, so ours stand in for those that the program ignores. */
#ifndef TPI_MPI_WAITS_H
#define TPI_MPI_WAITS_H

#include "addons/mpi/payload.h"
#include "addons/mpi/requests.h"

enum { TPI_FEW_REQUESTS = 64 };

typedef struct tpi_wait {
    tpi_requests requests; /* none, if memory ran out */
    uint64_t time;
    MPI_Request *before;
    void *statuses;
    bool ignores; /* the program, its statuses */
    void *heap;
    MPI_Request few_requests[TPI_FEW_REQUESTS];
    tpi_status_room few_statuses[TPI_FEW_REQUESTS];
} tpi_wait;

/* For more than a few requests. */
bool tpi_wait_make_room(tpi_wait *wait, int status_count);

/* Gives the statuses to hand to MPI. Any argument may be invalid. */
TPI_INLINE void *tpi_wait_begin(tpi_wait *wait, tpi_requests requests, void *statuses,
                                int status_count) {
    requests.count = requests.items ? requests.count : 0;
    wait->requests = requests;
    wait->time = TPI_LOAD(tpi_handles_time);
    wait->before = wait->few_requests;
    wait->ignores = tpi_status_is_ignored(statuses, requests.fortran);
    wait->statuses = wait->ignores ? wait->few_statuses : statuses;
    wait->heap = NULL;
    if (requests.count > TPI_FEW_REQUESTS && !tpi_wait_make_room(wait, status_count))
        return statuses;
    MPI_Request *before = wait->before;
    for (int i = 0; i < requests.count; i++)
        before[i] = tpi_request_at(requests, i);
    return wait->statuses;
}

/* Whether a call that failed has filled in all that it gives. */
bool tpi_wait_has_answered(const tpi_wait *wait, int result);
/* The first `done` statuses are those of the requests that `which` lists; without a list, of the
 * first requests. `done` is negative if there is no answer. Gives whether any request has
 * finished. */
bool tpi_wait_end(tpi_wait *wait, int result, int done, tpi_counts which, int first_index);
/* Gives what MPI_Waitall would have given with no statuses. Call it before tpi_wait_end. */
int tpi_waitall_result(tpi_wait *wait, int result);

#endif
