/* An arena's accounts. Each thread keeps a batch of its own changes, exact to the byte, and posts
 * it to the shared ledger when its bytes in all, at a site or under a name leave a window. So one
 * thread's figures are exact, and those of several are right to the window, with no atomic
 * operation on the way.
 *
 * Who held the peak is kept the same way at both levels: a new high only bumps an epoch, and a
 * site saves its bytes at its first change after that.
 *
 * A reader adds what is unposted to its own copy of an account, and writes nothing here. */
#ifndef TPI_ARENA_LEDGER_H
#define TPI_ARENA_LEDGER_H

#include "base/index.h"
#include "core/timer/site.h"

/* A posted peak is too low by at most the other threads' ABOVE, and too high by at most one ABOVE
 * and every thread's BELOW: with two threads or more, within 64 KiB per thread. */
enum { TPI_WINDOW_ABOVE = 64 << 10, TPI_WINDOW_BELOW = -(32 << 10) };

enum { TPI_ALLOCS_PER_READING = 256 };

typedef struct tpi_gauge {
    int64_t level, high;
} tpi_gauge;

/* One batch's unposted bytes in one account. */
typedef struct tpi_share {
    uint32_t key;   /* the account's */
    uint32_t batch; /* its number */
    tpi_gauge bytes;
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
    uint64_t version;
    int64_t allocs, frees;
    tpi_share *name;

    tpi_site_account *site;
    int64_t at_high;
    uint64_t epoch;
    double moment;
    int64_t stamp, stamped_level; /* changes since `stamped_level` happened at `stamp` */
    bool changed;
    struct tpi_site_cell *next_changed;
} tpi_site_cell;

typedef struct tpi_batch {
    tpi_gauge bytes;
    /* Bumped with the epoch, the stamp and each posting. A cell with another must catch up. */
    uint64_t version;
    tpi_map cells;

    uint64_t epoch;
    int64_t stamp, clock_credit;
    uint32_t number;
    bool is_hurried; /* out of credit: only one change in TPI_ALLOCS_PER_READING reads the clock */
    tpi_site_cell *changed;
    tpi_map names;
    tpi_pool pool;
    struct tpi_batch *next;
} tpi_batch;

typedef struct tpi_ledger {
    tpi_lock lock;
    tpi_gauge posted;
    uint64_t epoch;
    int64_t recent_high; /* the highest level since the arena last gave memory back */
    tpi_map sites, names;
    tpi_site_account *oldest_site, *newest_site; /* those with any block in this run */
    tpi_site_account *posted_sites;              /* those posted to since the latest reset */
    tpi_balance of_sites;                        /* the sum of all that is posted, without bytes */
    tpi_batch *batches;
    tpi_pool pool;
} tpi_ledger;

/* The fast paths. They give false, and change nothing, unless only counters need to move. */

TPI_INLINE bool tpi_batch_try_charge(tpi_batch *batch, tpi_site_cell *cell, int64_t bytes) {
    tpi_gauge *name = &cell->name->bytes;
    int64_t in_batch = batch->bytes.level + bytes, in_cell = cell->share.bytes.level + bytes;
    int64_t in_name = name->level + bytes, allocs = cell->allocs + 1;
    if (TPI_UNLIKELY(cell->version != batch->version) ||
        TPI_UNLIKELY(in_batch > batch->bytes.high) ||
        TPI_UNLIKELY(in_cell > cell->share.bytes.high) || TPI_UNLIKELY(in_name > name->high) ||
        TPI_UNLIKELY(allocs % TPI_ALLOCS_PER_READING == 0))
        return false;
    TPI_STORE(batch->bytes.level, in_batch);
    TPI_STORE(cell->share.bytes.level, in_cell);
    TPI_STORE(name->level, in_name);
    TPI_STORE(cell->allocs, allocs);
    return true;
}

TPI_INLINE bool tpi_batch_try_credit(tpi_batch *batch, tpi_site_cell *cell, int64_t bytes) {
    tpi_gauge *name = &cell->name->bytes;
    int64_t in_batch = batch->bytes.level - bytes, in_cell = cell->share.bytes.level - bytes;
    int64_t in_name = name->level - bytes;
    if (TPI_UNLIKELY(cell->version != batch->version) ||
        TPI_UNLIKELY(in_batch < TPI_WINDOW_BELOW) || TPI_UNLIKELY(in_cell < TPI_WINDOW_BELOW) ||
        TPI_UNLIKELY(in_name < TPI_WINDOW_BELOW))
        return false;
    TPI_STORE(batch->bytes.level, in_batch);
    TPI_STORE(cell->share.bytes.level, in_cell);
    TPI_STORE(name->level, in_name);
    TPI_STORE(cell->frees, cell->frees + 1);
    return true;
}

/* batch.c. These take the ledger's lock when they need it. */

/* Finds or adds a cell. With a NULL `path` the site must exist. NULL: out of memory. */
tpi_site_cell *tpi_batch_cell(tpi_ledger *ledger, tpi_batch *batch, uint32_t key,
                              const tp_path *path);
void tpi_batch_charge(tpi_ledger *ledger, tpi_batch *batch, tpi_site_cell *cell, size_t bytes);
/* Works even with no batch, or no memory for a cell. */
void tpi_batch_credit(tpi_ledger *ledger, tpi_batch *batch, uint32_t key, size_t bytes);

/* ledger.c. The caller holds the lock. */

void tpi_ledger_init(tpi_ledger *ledger);
void tpi_ledger_add_batch(tpi_ledger *ledger, tpi_batch *batch);
void tpi_ledger_list_site(tpi_ledger *ledger, tpi_site_account *site);
/* Posts and empties a batch. Its thread is the caller, or is not using the arena. */
void tpi_ledger_post(tpi_ledger *ledger, tpi_batch *batch);
/* Counts every live block as freed. No other thread is using the arena. */
void tpi_ledger_free_all(tpi_ledger *ledger);
/* Starts averages at `now`. With `forget`, only the live blocks stay in the other figures. */
void tpi_ledger_restart(tpi_ledger *ledger, int64_t now, bool forget);

/* What posting every batch would give. A dying report may read without the lock. */

/* `peak_batch` may be NULL. It is set to the batch that makes the peak, unless that is posted. */
tpi_gauge tpi_ledger_bytes(const tpi_ledger *ledger, const tpi_batch **peak_batch);
tpi_balance tpi_ledger_balance(const tpi_ledger *ledger);
tpi_balance tpi_site_balance(const tpi_site_account *site);
tpi_gauge tpi_name_bytes(const tpi_name_account *name);
int64_t tpi_site_at_peak(const tpi_ledger *ledger, const tpi_batch *peak_batch,
                         const tpi_site_account *site);

#endif
