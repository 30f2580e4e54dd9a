/* One wrapped call, from its start to its end: the hot path. It shares its two clock readings with
 * its timer, and after an operation's first call it locks only under MPI_THREAD_MULTIPLE. */
#ifndef TPI_MPI_CALL_H
#define TPI_MPI_CALL_H

#include "addons/mpi/control.h"
#include "addons/mpi/describe.h"
#include "addons/mpi/peers.h"

typedef struct tpi_call {
    int operation, peer;
    tpi_aim aim;
    bool counted;
    bool polls;    /* and, once it has returned, has got nothing done */
    bool is_plain; /* from its begin: it is counted and not metered, and needs no new record */
    tpi_comm *record;
    uint64_t serial;
    MPI_Comm handle; /* if it has no record yet, and may get one; else MPI_COMM_NULL */
    uint64_t bytes, received;

    int64_t start, end;
    void *timer;
    tpi_recent *recent;

    bool is_metered;
    int64_t own_start, own_ticks; /* of the wrapper's own work, if so */
} tpi_call;

/* Now and then the wrapper times itself, before its timer begins and after that ends. The few
 * stores inside the timer run while the counter is read, and a sample would overstate them. */
extern TPI_HIDDEN TPI_THREAD_LOCAL tpi_meter tpi_call_meter;
void tpi_call_start_meter(tpi_call *call);

TPI_INLINE void tpi_call_init(tpi_call *call, int operation) {
    call->is_metered = tpi_meter_is_due(&tpi_call_meter);
    if (TPI_UNLIKELY(call->is_metered))
        tpi_call_start_meter(call);
    call->operation = operation;
    call->peer = -1;
    call->counted = TPI_LOAD(tpi_monitor) == TPI_MONITOR_ON && !TPI_LOAD(tpi_mpi_paused);
    call->aim = (tpi_aim){0};
    call->polls = false;
    call->record = &tpi_no_comm;
    call->serial = tpi_no_comm.serial;
    call->handle = MPI_COMM_NULL;
    call->bytes = call->received = 0;
}

/* `handle` may be invalid. */
void tpi_call_on(tpi_call *call, MPI_Comm handle, int peer);
void tpi_call_begin(tpi_call *call);
void tpi_call_stop_in_general(tpi_call *call, int result);
void tpi_call_end(tpi_call *call);

/* After tpi_call_on. MPI allows one thread at a time in a communicator's collectives. */
TPI_INLINE void tpi_call_is_collective(tpi_call *call) {
    uint64_t number = TPI_LOAD(call->record->collectives) + 1;
    TPI_STORE(call->record->collectives, number);
    call->aim = (tpi_aim){TPI_TO_ALL, number};
}

/* It changes with each call that gets something done, but is not counted. */
extern TPI_HIDDEN uint64_t tpi_uncounted_calls;

/* Stops the clock. Gives whether the call succeeded, and so whether its arguments were valid. */
TPI_INLINE bool tpi_call_stop(tpi_call *call, int result) {
    if (TPI_LIKELY(call->is_plain))
        call->end = tpi_mpi_core->end(call->timer);
    else
        tpi_call_stop_in_general(call, result);
    return result == MPI_SUCCESS;
}

/* Gives `bytes`. A call that never moves any pays nothing. */
TPI_INLINE uint64_t tpi_call_sized(const tpi_call *call, uint64_t bytes) {
    if (bytes && call->counted)
        tpi_count_size(call->operation, bytes);
    return bytes;
}

/* The call has sent a message to its peer. */
void tpi_call_mailed(tpi_call *call, uint64_t bytes);

/* Bytes that a call will be owed, once a status says how many came. */
typedef struct tpi_due {
    uint64_t room; /* the most that can come; 0 if nothing is due */
    bool is_message;
    int operation;
    unsigned resets;
    tpi_recent *recent;
    int64_t start;
} tpi_due;

/* Nothing is due to a call that is not counted. */
TPI_INLINE tpi_due tpi_call_due(const tpi_call *call, uint64_t room, bool is_message) {
    if (!room || !call->counted)
        return (tpi_due){0};
    return (tpi_due){room,         is_message, call->operation, TPI_LOAD(tpi_comms_resets),
                     call->recent, call->start};
}

void tpi_due_pay(const tpi_due *due, tpi_comm *record, uint64_t serial, const MPI_Status *status);

#endif
