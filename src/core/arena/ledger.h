/* An arena's accounts. Each thread keeps a batch of its own changes, exact to the byte, and posts
 * it to the shared ledger when its bytes in all, at a site or under a name leave a window. So one
 * thread's figures are exact, and those of several are right to the window, with no atomic
 * operation on the way.
 *
 * A large block would leave the window each time. So its free is not posted, but kept as slack,
 * from which the thread's next large blocks are paid. With the slack the ledger counts too much, so
 * while it stays within its peaks, no new one can have been missed. A posting that would pass a
 * peak first takes slack back, so none is recorded that never was.
 *
 * Who held the peak is kept the same way at both levels: a new high only bumps an epoch, and a
 * site saves its bytes at its first change after that.
 *
 * A reader adds what is unposted to its own copy of an account, and writes nothing here. */
#ifndef TPI_ARENA_LEDGER_H
#define TPI_ARENA_LEDGER_H

#include "base/index.h"
#include "core/timer/site.h"

/* A batch's high is at most this, and its level at most this far below the high. So a posted peak
 * is too low by at most every thread's high, and too high by at most every thread's depth. */
enum { TPI_WINDOW = 64 << 10 };

enum { TPI_ALLOCS_PER_READING = 256, TPI_READY_CELLS = 256 };

typedef struct tpi_gauge {
    int64_t level, high;
} tpi_gauge;

/* When a high was reached: a batch's stamp, and how many steps had ended. */
typedef struct tpi_high_time {
    int64_t stamp;
    long steps;
} tpi_high_time;

/* One batch's unposted bytes in one account. */
typedef struct tpi_unposted {
    int64_t depth; /* of the level below the high: all that the fast paths need look at */
    int64_t high;
    int64_t slack; /* freed, but still in the posted level; under the batch's lock */
} tpi_unposted;

TPI_INLINE int64_t tpi_unposted_level(const tpi_unposted *bytes) {
    return TPI_LOAD(bytes->high) - TPI_LOAD(bytes->depth);
}

typedef struct tpi_share {
    uint32_t key;   /* the account's */
    uint32_t batch; /* its number */
    tpi_unposted bytes;
    struct tpi_share *next; /* in the same account; like the ledger's batches, the newest first */
} tpi_share;

/* All sites with one timer name. Its peak is neither the sum nor the maximum of theirs. */
typedef struct tpi_name_account {
    uint32_t key; /* the name's number */
    tpi_gauge posted;
    tpi_share *shares;
} tpi_name_account;

typedef struct tpi_balance {
    tpi_gauge bytes;
    int64_t allocs, frees;
    double moment; /* the sum of change x time; the area under the level is level x now - this */
} tpi_balance;

typedef struct tpi_site_account {
    uint32_t key; /* the path's number */
    const tp_path *path;
    tpi_name_account *name;
    tpi_balance posted;
    int64_t at_peak; /* if `epoch` is the ledger's; else the level still is that */
    uint64_t epoch;
    tpi_share *shares; /* each is a tpi_site_cell */
    /* Two lists keep the cost of a run, and of a reset, from growing with all that came before. */
    bool is_in_run, is_posted;
    struct tpi_site_account *next, *next_posted;
} tpi_site_account;

/* One thread's unposted changes to one site. */
typedef struct tpi_site_cell {
    tpi_share share;
    uint32_t ready_key; /* its key while the fast paths may change it, else TPI_NOT_READY */
    int64_t allocs, frees;
    tpi_share *name;

    tpi_site_account *site;
    struct tpi_receipt *receipt; /* see receipt.c */
    int64_t at_high;
    uint64_t epoch;
    double moment;
    int64_t stamp, stamped_level; /* changes since `stamped_level` happened at `stamp` */
    bool changed, has_slack;
    struct tpi_site_cell *next_ready, *next_changed, *next_with_slack;
} tpi_site_cell;

#define TPI_NOT_READY UINT32_MAX

typedef struct tpi_batch {
    tpi_unposted bytes;
    /* Those that have caught up since the latest new epoch, stamp or posting. */
    tpi_site_cell *ready;
    tpi_map cells;

    uint64_t epoch;
    int64_t stamp, clock_credit;
    uint32_t number;
    bool has_read_clock;
    bool is_hurried; /* out of credit: only one change in TPI_ALLOCS_PER_READING reads the clock */
    tpi_site_cell *changed;
    tpi_high_time high_time;

    /* Another thread takes this only to take the slack back, and then holds the ledger's too. */
    tpi_lock lock;
    bool keeps_slack; /* changed under both locks */
    tpi_site_cell *with_slack;
    struct tpi_batch *next_keeper;

    tpi_map names;
    tpi_pool pool;
    struct tpi_batch *next;
    tpi_site_cell *by_key[TPI_READY_CELLS]; /* the latest to be ready; never NULL */
} tpi_batch;

typedef struct tpi_ledger {
    tpi_lock lock;
    tpi_gauge posted;
    uint64_t epoch;
    tpi_high_time peak_time;
    int64_t recent_high; /* the highest level since the arena last gave memory back */
    tpi_map sites, names;
    tpi_site_account *oldest_site, *newest_site; /* those with any block in this run */
    tpi_site_account *posted_sites;              /* those posted to since the latest reset */
    tpi_balance of_sites;                        /* the sum of all that is posted, without bytes */
    tpi_batch *batches;
    tpi_batch *oldest_keeper, *newest_keeper; /* those that keep slack */
    tpi_pool pool;
} tpi_ledger;

static inline void tpi_batch_unready(tpi_batch *batch) {
    for (tpi_site_cell *cell; (cell = batch->ready);) {
        batch->ready = cell->next_ready;
        __atomic_signal_fence(__ATOMIC_SEQ_CST); /* or an exit handler could list it twice */
        cell->ready_key = TPI_NOT_READY;
    }
}

/* The fast paths. They give false, and leave all as it was, unless only counters need to move. */

/* It may be another site's. */
TPI_INLINE tpi_site_cell *tpi_batch_guess_cell(const tpi_batch *batch, uint32_t key) {
    return batch->by_key[key % TPI_READY_CELLS];
}

TPI_INLINE void tpi_batch_deepen(tpi_batch *batch, tpi_site_cell *cell, tpi_unposted *name,
                                 int64_t bytes) {
    TPI_ADD(batch->bytes.depth, bytes);
    TPI_ADD(cell->share.bytes.depth, bytes);
    TPI_ADD(name->depth, bytes);
}

/* Undoes tpi_batch_try_charge, before any other change to the batch. */
static inline void tpi_batch_uncharge(tpi_batch *batch, tpi_site_cell *cell, int64_t bytes) {
    tpi_batch_deepen(batch, cell, &cell->name->bytes, bytes);
    TPI_ADD(cell->allocs, -1);
}

/* Gives whether that left it negative. */
TPI_INLINE bool tpi_depth_take(tpi_unposted *own, uint64_t bytes) {
#if defined(__x86_64__) && defined(__GCC_ASM_FLAG_OUTPUTS__) && !defined(TPI_CHECKED)
    bool borrows;
    __asm__("subq %2, %0" : "+m"(own->depth), "=@ccs"(borrows) : "r"(bytes));
    return borrows;
#else
    TPI_BUMP(own->depth, -(int64_t)bytes);
    return own->depth < 0;
#endif
}

/* No depth reaches TPI_WINDOW, so nor does a size that this accepts. */
TPI_INLINE bool tpi_batch_try_charge(tpi_batch *batch, tpi_site_cell *cell, uint32_t key,
                                     uint64_t bytes) {
    if (TPI_UNLIKELY(cell->ready_key != key) ||
        TPI_UNLIKELY((uint8_t)cell->allocs == TPI_ALLOCS_PER_READING - 1) ||
        TPI_UNLIKELY(bytes > (uint64_t)batch->bytes.depth))
        return false;
    tpi_share *name = cell->name;
    if (TPI_LIKELY(!tpi_depth_take(&cell->share.bytes, bytes))) {
        if (TPI_LIKELY(!tpi_depth_take(&name->bytes, bytes))) {
            tpi_depth_take(&batch->bytes, bytes);
            TPI_ADD(cell->allocs, 1);
            return true;
        }
        TPI_ADD(name->bytes.depth, (int64_t)bytes);
    }
    TPI_ADD(cell->share.bytes.depth, (int64_t)bytes);
    return false;
}

TPI_INLINE bool tpi_batch_try_credit(tpi_batch *batch, tpi_site_cell *cell, uint32_t key,
                                     int64_t bytes) {
    if (TPI_UNLIKELY(cell->ready_key != key))
        return false;
    tpi_unposted *name = &cell->name->bytes;
    tpi_batch_deepen(batch, cell, name, bytes);
    if (TPI_UNLIKELY((batch->bytes.depth | cell->share.bytes.depth | name->depth) >= TPI_WINDOW)) {
        tpi_batch_deepen(batch, cell, name, -bytes);
        return false;
    }
    TPI_ADD(cell->frees, 1);
    return true;
}

/* The caller holds the lock. */

void tpi_ledger_init(tpi_ledger *ledger);
void tpi_ledger_add_batch(tpi_ledger *ledger, tpi_batch *batch);
void tpi_ledger_list_site(tpi_ledger *ledger, tpi_site_account *site);
/* Posts and empties a batch. Its thread is the caller, or is not using the arena. */
void tpi_ledger_post(tpi_ledger *ledger, tpi_batch *batch);
/* Lets the caller's batch keep slack, until some posting takes it back. */
void tpi_ledger_allow_slack(tpi_ledger *ledger, tpi_batch *batch);
/* Posts the slack that the caller's batch has in the three accounts of one cell. */
void tpi_ledger_post_slack(tpi_ledger *ledger, tpi_batch *batch, tpi_site_cell *cell);
/* The posted level, less all slack. */
int64_t tpi_ledger_level(const tpi_ledger *ledger);
/* Counts every live block as freed. No other thread is using the arena. */
void tpi_ledger_free_all(tpi_ledger *ledger);
/* Starts averages at `now`. With `forget`, only the live blocks stay in the other figures. */
void tpi_ledger_restart(tpi_ledger *ledger, int64_t now, bool forget);

/* What posting every batch would give. A dying report may read without the lock. */

/* `peak_batch` may be NULL. It is set to the batch that makes the peak, unless that is posted. */
tpi_gauge tpi_ledger_bytes(const tpi_ledger *ledger, const tpi_batch **peak_batch);
tpi_high_time tpi_ledger_peak_time(const tpi_ledger *ledger, const tpi_batch *peak_batch);
tpi_balance tpi_ledger_balance(const tpi_ledger *ledger);
tpi_balance tpi_site_balance(const tpi_site_account *site);
tpi_gauge tpi_name_bytes(const tpi_name_account *name);
int64_t tpi_site_at_peak(const tpi_ledger *ledger, const tpi_batch *peak_batch,
                         const tpi_site_account *site);

#endif
