/* One wrapped call, from its start to its end: the hot path. It shares its two clock readings with
 * its timer, allocates nothing, and locks only under MPI_THREAD_MULTIPLE. */
#ifndef TPI_MPI_CALL_H
#define TPI_MPI_CALL_H

#include "addons/mpi/control.h"
#include "addons/mpi/describe.h"

extern TPI_HIDDEN const char *const tpi_operation_names[TPI_OPERATIONS];

typedef struct tpi_call {
    int operation, peer;
    bool counted, polls;
    tpi_comm *record;
    uint64_t serial;
    MPI_Comm handle; /* if it has no record yet, and may get one; else MPI_COMM_NULL */
    uint64_t bytes;

    int64_t start, end;
    void *timer;
    tpi_recent *recent;
} tpi_call;

TPI_INLINE void tpi_call_init(tpi_call *call, int operation) {
    call->operation = operation;
    call->peer = -1;
    call->counted = TPI_LOAD(tpi_monitor) == TPI_MONITOR_ON && !TPI_LOAD(tpi_mpi_paused);
    call->polls = false;
    call->record = &tpi_no_comm;
    call->serial = tpi_no_comm.serial;
    call->handle = MPI_COMM_NULL;
    call->bytes = 0;
}

/* `handle` may be invalid. */
void tpi_call_on(tpi_call *call, MPI_Comm handle, int peer);
void tpi_call_begin(tpi_call *call);
/* Stops the clock. Gives whether the call succeeded, and so whether its arguments were valid. */
bool tpi_call_stop(tpi_call *call, int result);
void tpi_call_end(tpi_call *call);

#endif
