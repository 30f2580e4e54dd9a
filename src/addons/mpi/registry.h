/* The records of the live communicators, and of the latest freed ones. Nothing here calls MPI.
 * Records are used again but never unmapped, so a stale pointer is safe to read, and `serial` shows
 * that it is stale. */
#ifndef TPI_MPI_REGISTRY_H
#define TPI_MPI_REGISTRY_H

#include "addons/mpi/state.h"
#include "addons/mpi/table.h"
#include "base/lock.h"
#include "tinyprof/mpi.h"

enum { TPI_RECENT = 16 };

typedef struct tpi_totals {
    uint64_t calls, bytes;
    int64_t ticks;
} tpi_totals;

typedef struct tpi_recent {
    int64_t start; /* 0 while it is empty or being filled */
    int64_t ticks; /* -1 while it is in progress */
    uint64_t bytes;
    int operation, peer;
} tpi_recent;

typedef struct tpi_shape {
    int size, rank;
    int peers;     /* the other group's size in an intercommunicator, else `size` */
    int neighbors; /* that it sends to, in a topology */
    int leader;    /* the world's rank of its rank 0, which tells apart the parts of a split */
} tpi_shape;

/* What does not change with each call. It is written under the registry's lock. */
typedef struct tpi_about {
    tp_mpi_record listed;
    uint64_t renames;
    int64_t made_bytes, freed_bytes;
} tpi_about;

typedef struct tpi_comm {
    MPI_Comm handle; /* MPI_COMM_NULL once it is freed */
    struct tpi_comm *next_in_bucket;
    uint64_t serial; /* in order of creation; 0 while unused */
    tpi_shape shape;

    /* Writers take this lock only under MPI_THREAD_MULTIPLE. Readers never do. */
    tpi_lock lock;
    unsigned newest;
    tpi_recent recent[TPI_RECENT];
    tpi_totals totals[TPI_OPERATIONS];

    tpi_about about;
    uint64_t children;
    struct tpi_comm *next, *next_unused;
} tpi_comm;

TPI_INLINE void tpi_comm_lock(tpi_comm *record) {
    if (tpi_mpi_threaded)
        tpi_lock_take(&record->lock);
}

TPI_INLINE void tpi_comm_unlock(tpi_comm *record) {
    if (tpi_mpi_threaded)
        tpi_lock_drop(&record->lock);
}

TPI_INLINE void tpi_totals_add(tpi_totals *totals, tpi_totals more) {
    TPI_BUMP(totals->calls, more.calls);
    TPI_BUMP(totals->bytes, more.bytes);
    TPI_BUMP(totals->ticks, more.ticks);
}

extern TPI_HIDDEN tpi_lock tpi_comms_lock;
/* Takes the calls that name no communicator that we know. */
extern TPI_HIDDEN tpi_comm tpi_no_comm;

/* NULL if it has no record. It takes no lock if it has one. */
tpi_comm *tpi_comm_find(MPI_Comm handle);
/* Gives &tpi_no_comm if memory ran out. */
tpi_comm *tpi_comm_add(MPI_Comm handle, tpi_shape shape, const tpi_about *about);
void tpi_comm_freed(tpi_comm *record, uint64_t serial, int64_t resident_change);
/* For a call that ends after other threads have freed so much that its record is gone. */
void tpi_comms_add_to_older(int operation, tpi_totals totals);

/* The records in use, oldest first; none if memory ran out. Read them under tpi_comms_lock. */
size_t tpi_comms_list(tpi_pool *scratch, const tpi_comm ***list);

/* For a new run: drops all figures and the freed records; with `live_too`, every record. */
void tpi_comms_reset(bool live_too);

#endif
