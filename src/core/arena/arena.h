/* An arena, a thread's part of it, and what the files of this folder need of one another. */
#ifndef TPI_ARENA_ARENA_H
#define TPI_ARENA_ARENA_H

#include "core/arena/header.h"
#include "core/arena/ledger.h"
#include "core/arena/shelf.h"
#include "core/arena/space.h"
#include "core/arena/table.h"
#include "tinyprof/arena.h"

/* See cache.h for these two. */
typedef struct tpi_demand {
    uint8_t capacity, misses; /* of the class's bin */
    bool is_widest : 1, admitted : 1;
    bool is_wanted : 1; /* the thread allocates this class */
} tpi_demand;

typedef struct tpi_cache {
    size_t share, refusals;
    size_t surplus; /* of the blocks that passed the bins by: freed, less allocated */
    bool is_draining;
    tpi_demand classes[TPI_CLASSES];
} tpi_cache;

/* One thread's part of one arena. When the thread ends, it serves another. */
typedef struct tpi_local {
    tpi_batch batch; /* first, so that the ledger's batches are the arena's locals */
    uintptr_t gate;  /* atomic: its arena's address while it may take the fast path */
    uint64_t secret; /* the arena's, as of when the gate opened */
    tpi_bins bins;
    int64_t allowance; /* bytes of the limit in hand; atomic, since others may take them back */
    unsigned tcache;   /* jemalloc's, plus 1; 0 is none yet */
    tpi_cache cache;
    tpi_shelf page_shelf, span_shelf; /* of the arena's own memory, and of supplied */
    size_t tracked_bytes;             /* tracked, less untracked; any thread reads it */
    tp_arena *arena;
    struct tpi_local *next_free;
} tpi_local;

typedef enum tpi_source_id {
    TPI_SOURCE_JEMALLOC,
    TPI_SOURCE_PAGES,
    TPI_SOURCE_SYSTEM,
    TPI_SOURCE_USER,
    TPI_SOURCE_TRACKED,
    TPI_SOURCE_SMALL /* jemalloc's, with a header instead of an entry in the table */
} tpi_source_id;

/* See foreign.h. All of it is atomic. */
typedef struct tpi_foreign {
    bool on_host, on_device, is_closed;
    size_t held, most_held;
    const char *reserver; /* the timer's name */
    uint64_t reservations;
    int64_t reserved_at, reserved_ticks;
} tpi_foreign;

enum { TPI_OPTIONS = 4 };

/* Never freed, so that its figures and its handle outlive tp_arena_destroy. */
struct tp_arena {
    /* Requests below this get a header. 0 shuts the paths of alloc.c, for frees too. */
    size_t small_below;
    uint64_t secret;
    size_t number;

    const char *name;
    bool alive;
    bool is_foreign;              /* it was made only to count another allocator's blocks */
    bool external;                /* its memory is the program's, or it has only tracked blocks */
    bool allocates;               /* it has taken blocks from jemalloc or malloc */
    bool had_headers, had_malloc; /* since the latest reset */
    bool had_tracked;             /* ever */
    bool over_limit;              /* through tracked blocks, or a limit that was lowered */
    unsigned jemalloc;            /* the index there, plus 1; 0 is none yet */
    struct tpi_user_memory *user; /* NULL unless the program supplies the memory */
    struct tpi_user_memory *spare_user; /* the same record, kept for the name's next life */
    size_t option[TPI_OPTIONS];
    unsigned preset; /* bit per option that a parameter has fixed */
    tp_arena *next;

    _Alignas(TPI_CACHE_LINE) tpi_ledger ledger;
    /* These are under the ledger's lock. */
    int64_t reserved; /* with a limit: live bytes plus allowances */
    tpi_local *free_locals;
    bool passed_limit; /* this run's peak is truly above the limit; atomic */
    /* These are atomic. */
    size_t failed, bad_frees;
    size_t tracked_bytes;             /* besides those of the locals */
    size_t cache_shares, cache_bonus; /* what threads may cache, and what is added to its budget */

    _Alignas(TPI_CACHE_LINE) tpi_space space;
    tpi_block_table table;
    size_t reservation; /* the bytes reserved at start-up; atomic */
    tpi_foreign foreign;
};

extern TPI_HIDDEN tp_arena *tpi_arenas; /* in order of creation; read with TPI_ACQUIRE */
extern TPI_HIDDEN tpi_lock tpi_registry_lock;
extern TPI_HIDDEN bool tpi_arenas_use_malloc, tpi_arenas_check_frees, tpi_arenas_quiet;

extern TPI_HIDDEN TPI_THREAD_LOCAL struct tpi_locals {
    tpi_local *latest; /* never NULL: at first, a record whose gate is always shut */
    tpi_local **by_arena;
    size_t count;
} tpi_locals;
extern TPI_HIDDEN tpi_local tpi_no_local;

/* No arena's address, and not NULL either. */
enum { TPI_GATE_SHUT = 1 };

TPI_INLINE tpi_local *tpi_local_find(const tp_arena *arena) {
    return TPI_LIKELY(arena->number < tpi_locals.count) ? tpi_locals.by_arena[arena->number] : NULL;
}

static inline bool tpi_arena_only_tracks(const tp_arena *arena) {
    return TPI_LOAD(arena->external) && !TPI_LOAD(arena->user);
}

/* Not locked, and safe in a signal handler. */
size_t tpi_arena_tracked_bytes(const tp_arena *arena);
/* After a change that may rule the fast path out. Each thread opens its own gate again if it may.
 */
void tpi_arena_shut_gates(tp_arena *arena);
void tpi_local_open_gate(tp_arena *arena, tpi_local *local);

/* The files without a header of their own. Each uses only those before it. */

/* local.c. Gives the caller its part. NULL: out of memory. */
tpi_local *tpi_local_add(tp_arena *arena);

/* explain.c. These count the fault, and set tp_last_error. A refusal gives NULL. */
void *tpi_refuse(tp_arena *arena, size_t bytes, const char *why);
void *tpi_refuse_over_limit(tp_arena *arena, size_t bytes);
void *tpi_refuse_for_memory(tp_arena *arena, size_t bytes);
void tpi_report_bad_free(tp_arena *arena, const void *address);

/* block.c: the general paths. */
void *tpi_block_alloc(tp_arena *arena, size_t bytes, size_t alignment, bool zero);
void *tpi_block_realloc(tp_arena *arena, void *address, size_t bytes);
void tpi_block_free(tp_arena *arena, void *address);
/* The steps of tracking a block, without the table. The first gives the caller's cell for its site,
 * or NULL if the block cannot be counted. */
tpi_site_cell *tpi_block_find_cell(tp_arena *arena, size_t bytes);
void tpi_block_count(tp_arena *arena, tpi_site_cell *cell, const tpi_block *block);
void tpi_block_retire(tp_arena *arena, const tpi_block *block);
/* Gives back every block in the table, and leaves the accounts to the caller. */
void tpi_blocks_drop_listed(tp_arena *arena);
/* Makes the arena's source hold this much, unused. */
bool tpi_block_reserve(tp_arena *arena, size_t bytes);

/* options.c. These two need the registry's lock. The first gives a new arena its options. */
void tpi_arena_configure(tp_arena *arena);
void tpi_arena_update_fast_path(tp_arena *arena);
/* Acts on init_size, and warns if it cannot. */
void tpi_arena_reserve(tp_arena *arena);

#endif
