/* Where blocks come from. Each source has a file. `local` may be NULL throughout. */
#ifndef TPI_ARENA_SOURCE_H
#define TPI_ARENA_SOURCE_H

#include "core/arena/arena.h"
#include "core/arena/placement.h"

typedef struct tpi_source {
    /* Fills `address` and `token` from `bytes` and `alignment_log2`. */
    bool (*take)(tp_arena *arena, tpi_local *local, tpi_block *block, bool zero);
    void (*give)(tp_arena *arena, tpi_local *local, const tpi_block *block);
    /* Optional: whether the block can have `bytes` where it is. */
    bool (*resize)(const tpi_block *block, size_t bytes);
} tpi_source;

extern const tpi_source tpi_jemalloc_source, tpi_pages_source, tpi_small_source, tpi_system_source;

/* source_jemalloc.c. Without jemalloc in the build, opening fails and the rest does nothing. */

/* False if there is no jemalloc arena to be had: use the system source. */
bool tpi_jemalloc_open(tp_arena *arena);
/* Room for a header and its block, in an open arena. Taking needs a `local`. */
tpi_header *tpi_small_take(tp_arena *arena, tpi_local *local, size_t size_class);
void tpi_small_give(tp_arena *arena, tpi_local *local, tpi_header *header, size_t size_class);
/* Hands a thread's cached blocks back. That thread is the caller, or is not using the arena. */
void tpi_jemalloc_drop_caches(tp_arena *arena, tpi_local *local);
/* Under the ledger's lock, after every thread's caches are dropped. */
void tpi_jemalloc_reset(tp_arena *arena, bool destroy);
/* In slabs that have no block, as far as jemalloc tells. */
size_t tpi_jemalloc_empty_bytes(const tp_arena *arena);
/* Returns the empty slabs to the space, where they are warm. */
void tpi_jemalloc_purge(tp_arena *arena);
/* Pages of the arena's space, where empty slabs are used before any cold page. */
void *tpi_take_pages(tp_arena *arena, tpi_local *local, size_t bytes, size_t alignment, bool grows);

/* An arena's supplied memory. Its calls are in source_user.h. */
typedef struct tpi_user_memory {
    tp_memory callbacks;
    tpi_gate gate;    /* around acquire and release */
    size_t may_hold;  /* atomic: the rule as last read, which only rises within a run */
    bool has_shelved; /* atomic: some thread may have a block on its shelf */
    bool is_capped;   /* atomic: the held_limit refused the latest chunk */
    _Alignas(TPI_CACHE_LINE) tpi_lock lock; /* for the rest */
    tpi_placement placement;
    tpi_span *filling;
    bool is_askew; /* a chunk has come that did not start on a grain */
} tpi_user_memory;

#endif
