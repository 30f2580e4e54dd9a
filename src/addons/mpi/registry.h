/* The records of the live communicators, and of the latest freed ones. Nothing here calls MPI.
 * Records are used again but never unmapped, so a stale pointer is safe to read, and `serial` shows
 * that it is stale. */
#ifndef TPI_MPI_REGISTRY_H
#define TPI_MPI_REGISTRY_H

#include "addons/mpi/aim.h"
#include "addons/mpi/state.h"
#include "addons/mpi/table.h"
#include "base/lock.h"
#include "tinyprof/mpi.h"

enum { TPI_RECENT = 16 };
/* A communicator uses few of the operations, so its totals come in blocks, as they are needed. */
enum { TPI_BLOCK_ROWS = 8, TPI_BLOCKS = (TPI_OPERATIONS + TPI_BLOCK_ROWS - 1) / TPI_BLOCK_ROWS };

typedef struct tpi_totals {
    uint64_t calls, bytes;
    uint64_t received; /* those of the bytes that a sender counts too */
    int64_t ticks;
} tpi_totals;

typedef struct tpi_recent {
    int64_t start; /* 0 while it is empty or being filled */
    int64_t ticks; /* -1 while it is in progress */
    uint64_t bytes;
    int operation, peer;
    tpi_aim aim;
    bool polls;
} tpi_recent;

/* For another thread. False if it is empty, or was being replaced. */
bool tpi_recent_read(const tpi_recent *entry, tpi_recent *copy);

typedef struct tpi_shape {
    int size, rank;
    int peers;     /* the other group's size in an intercommunicator, else `size` */
    int neighbors; /* that it sends to, in a topology */
    int reached;   /* those of them that are not MPI_PROC_NULL */
    int leader;    /* the world's rank of its rank 0, which tells apart the parts of a split */
    int side;      /* 1 or 2 in an intercommunicator, and else 0 */
    uint64_t first_member; /* the number of its peer 0; 0 if its peers are the world's ranks */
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
    int64_t moved_at;     /* the end of the latest call that got something done */
    uint64_t collectives; /* that this rank has entered, counted or not */
    tpi_recent recent[TPI_RECENT];
    tpi_totals *blocks[TPI_BLOCKS];

    tpi_about about;
    uint64_t children;
    uint64_t holds; /* see tpi_comm_hold */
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
    TPI_ADD(totals->calls, more.calls);
    TPI_ADD(totals->bytes, more.bytes);
    TPI_ADD(totals->received, more.received);
    TPI_ADD(totals->ticks, more.ticks);
}

/* NULL if the record has never counted that operation, nor one beside it. */
TPI_INLINE tpi_totals *tpi_comm_totals(const tpi_comm *record, unsigned operation) {
    tpi_totals *block = TPI_ACQUIRE(record->blocks[operation / TPI_BLOCK_ROWS]);
    return block ? block + operation % TPI_BLOCK_ROWS : NULL;
}

extern TPI_HIDDEN tpi_lock tpi_comms_lock;
/* How often tpi_comms_reset has been called. */
extern TPI_HIDDEN unsigned tpi_comms_resets;
/* Takes the calls that name no communicator that we know. */
extern TPI_HIDDEN tpi_comm tpi_no_comm;

/* NULL if it has no record. It takes no lock if it has one. */
tpi_comm *tpi_comm_find(MPI_Comm handle);
/* Gives &tpi_no_comm if memory ran out. */
tpi_comm *tpi_comm_add(MPI_Comm handle, tpi_shape shape, const tpi_about *about);
void tpi_comm_freed(tpi_comm *record, uint64_t serial, int64_t resident_change);
/* A file, window or persistent request may outlive its communicator. While it holds the record,
 * that is neither added to "older" nor dropped for a new run. */
void tpi_comm_hold(tpi_comm *record, uint64_t serial);
void tpi_comm_release(tpi_comm *record, uint64_t serial);
/* Adds to the totals: to those of "older", if so much has been freed that the record is gone. */
void tpi_comm_count(tpi_comm *record, uint64_t serial, int operation, tpi_totals more);

/* The records in use, oldest first; none if memory ran out. Read them under tpi_comms_lock. */
size_t tpi_comms_list(tpi_pool *scratch, const tpi_comm ***list);

/* For a new run: drops all figures and the freed records; with `live_too`, every record. */
void tpi_comms_reset(bool live_too);

#endif
