/* The heap's accounts, in a ledger like any arena's but one level finer: a site of that ledger is a
 * holder, which is a timer path with a stack, and a name of it is a place, which is the path alone.
 *
 * Another arena may claim a block just after malloc has made it, as Kokkos's does, and a peak
 * cannot be taken back. So the first large block of a holder waits, in a batch of its own that
 * readers see but that is not posted until the heap next changes. What becomes of that block tells
 * whose the later ones are. */
#ifndef TPI_ARENA_HEAP_BOOKS_H
#define TPI_ARENA_HEAP_BOOKS_H

#include "base/meter.h"
#include "core/arena/heap_host.h"
#include "core/arena/ledger.h"

typedef struct tpi_heap_origin {
    const tp_path *path;
    bool is_sampled;
    size_t depth; /* 0 stands for all the stacks that there was no room for */
    const void *stack[TPI_HEAP_DEPTH];
} tpi_heap_origin;

typedef enum tpi_heap_owner { TPI_OWNER_UNKNOWN, TPI_OWNER_HEAP, TPI_OWNER_ARENA } tpi_heap_owner;

typedef struct tpi_heap_holder {
    tpi_site_account account;
    uint64_t hash;
    int owner;                    /* of its large blocks; atomic */
    struct tpi_heap_holder *next; /* at the same place */
    tpi_heap_origin origin;
} tpi_heap_holder;

typedef struct tpi_heap_place {
    tpi_name_account account;
    const tp_path *path;
    tpi_heap_holder *holders;
    struct tpi_heap_place *next;
} tpi_heap_place;

/* A block that may yet be claimed. */
typedef struct tpi_heap_recent {
    tpi_heap_holder *holder; /* NULL if there is none */
    char *address;
    size_t bytes;
    int64_t position; /* the thread's, just after it */
    bool is_counted;
} tpi_heap_recent;

/* One thread's part of the books. When the thread ends, it serves another. */
typedef struct tpi_heap_part {
    tpi_batch batch;
    const tpi_heap_pace *pace;
    tpi_heap_recent large, small; /* its latest of each kind */
    tpi_meter meter;
    struct tpi_heap_part *next_free;
} tpi_heap_part;

typedef struct tpi_heap_books {
    tpi_ledger ledger;
    /* These are under the ledger's lock. */
    tpi_heap_place *places;
    tpi_heap_part *free_parts;
    tpi_batch waiting;
    /* And these are also read without it. */
    _Alignas(TPI_CACHE_LINE) const void *waiting_block;
    int patience;
    int64_t since; /* when the averages began */
    size_t failed;
    tpi_block_table table; /* a block's `bytes` and `token` are its weight */
} tpi_heap_books;

/* NULL until the add-on attaches. */
extern TPI_HIDDEN tpi_heap_books *tpi_heap;
/* The caller's, if it keeps one. */
extern TPI_HIDDEN TPI_THREAD_LOCAL tpi_heap_part *tpi_heap_own_part;

/* Starts empty books, whatever state the earlier ones are in. False: out of memory. */
bool tpi_heap_books_open(void);

/* The caller's part, or one on loan, which `leave` takes back. With `may_keep`, a thread that has
 * not ended keeps it. NULL: out of memory. */
tpi_heap_part *tpi_heap_enter(bool may_keep);
void tpi_heap_leave(tpi_heap_part *part);

/* The part's cell for a block from there. NULL: out of memory. */
tpi_site_cell *tpi_heap_cell(tpi_heap_part *part, const tpi_heap_origin *origin, size_t bytes);

static inline tpi_heap_holder *tpi_heap_holder_of(const tpi_site_cell *cell) {
    return (tpi_heap_holder *)cell->site;
}

/* Lets a large block wait, in place of any other. False: out of memory. */
bool tpi_heap_let_wait(tpi_heap_part *part, const tpi_block *block);
/* Before any other change. A few tiny blocks may pass, since a claim can take those. */
void tpi_heap_end_wait(bool is_tiny);
/* If that block still waits, leaves no trace of it. */
bool tpi_heap_withdraw(const void *address);

#endif
