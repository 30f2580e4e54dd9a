/* What is known of each request, matched message, file and window that the program holds. The calls
 * that use one do not name its communicator. Nothing here calls MPI.
 *
 * MPI may give a handle to another thread the moment that it is free, before the thread that freed
 * it has come back to us. So one handle may have several entries, and each has its time of birth. A
 * thread reads the time before it calls MPI, and afterwards asks for the entry of that time. */
#ifndef TPI_MPI_HANDLES_H
#define TPI_MPI_HANDLES_H

#include "addons/mpi/call.h"

typedef enum tpi_handle_kind {
    TPI_REQUEST,
    TPI_MESSAGE,
    TPI_FILE,
    TPI_WINDOW,
    TPI_HANDLE_KINDS
} tpi_handle_kind;

/* The call that made a handle. */
typedef struct tpi_maker {
    tpi_comm *record;
    uint64_t serial;
    int peer;
} tpi_maker;

/* A request's `awaited` is one of the first two, or the operation that has waited for it or tested
 * it. That has the third as a bit once the request is known not to be complete. */
enum { TPI_NOT_PENDING = 1 << 12, TPI_NOT_AWAITED, TPI_SEEN_PENDING = 1 << 13 };

typedef struct tpi_handle {
    struct tpi_handle *next;
    struct tpi_handle *older; /* in tpi_all_handles */
    uintptr_t key;
    uint64_t birth;
    tpi_maker maker;
    /* Operations that finish at once may all get one handle. They then share an entry. */
    unsigned holders;
    bool may_share, was_shared;
    bool lasts; /* until it is freed or closed, and holds its communicator's record */
    tpi_due due;

    /* Of requests alone. */
    const void *place;   /* where the program got it */
    uint64_t sent, room; /* at each MPI_Start */
    int receiver;        /* of that: see peers.h */
    /* The watcher reads these and `maker`, with no lock. */
    int awaited, operation;
    tpi_aim aim;
} tpi_handle;

typedef struct tpi_ticket {
    uintptr_t key;
    uint64_t time;
} tpi_ticket;

extern TPI_HIDDEN tpi_lock tpi_handles_lock;
extern TPI_HIDDEN uint64_t tpi_handles_time;
/* Every entry, unused ones included. The list is only pushed onto. */
extern TPI_HIDDEN tpi_handle *tpi_all_handles;

TPI_INLINE tpi_ticket tpi_ticket_for(uintptr_t key) {
    return (tpi_ticket){key, TPI_LOAD(tpi_handles_time)};
}

TPI_INLINE void tpi_handles_take(void) {
    if (tpi_mpi_threaded)
        tpi_lock_take(&tpi_handles_lock);
}

TPI_INLINE void tpi_handles_drop(void) {
    if (tpi_mpi_threaded)
        tpi_lock_drop(&tpi_handles_lock);
}

/* Gives false if the record is gone. */
TPI_INLINE bool tpi_charge_to_maker(tpi_call *call, const tpi_maker *maker) {
    if (TPI_LOAD(maker->record->serial) != maker->serial)
        return false;
    call->record = maker->record;
    call->serial = maker->serial;
    call->peer = maker->peer;
    return true;
}

/* Call these three between tpi_handles_take and tpi_handles_drop. */

/* If the entry is shared, `*earlier` gets its last maker. NULL if memory ran out. */
tpi_handle *tpi_handle_add(tpi_handle_kind kind, uintptr_t key, const tpi_call *call,
                           bool may_share, bool lasts, tpi_maker *earlier);
tpi_handle *tpi_handle_find(tpi_handle_kind kind, tpi_ticket ticket);
/* Takes one holder away. */
void tpi_handle_remove(tpi_handle_kind kind, tpi_handle *entry);

/* These take the lock themselves. */

void tpi_handle_keep(tpi_handle_kind kind, uintptr_t key, const tpi_call *call);
/* Charges the call to the handle's communicator, if it is known. */
tpi_ticket tpi_handle_use(tpi_handle_kind kind, uintptr_t key, tpi_call *call);
void tpi_handle_forget(tpi_handle_kind kind, tpi_ticket ticket);
/* For the two halves of a split read. */
void tpi_handle_owe(tpi_handle_kind kind, tpi_ticket ticket, tpi_due due);
void tpi_handle_pay(tpi_handle_kind kind, tpi_ticket ticket, const MPI_Status *status);

#endif
