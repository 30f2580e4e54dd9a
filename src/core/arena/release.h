/* How much memory an arena holds, and when it gives some back. By default it keeps all of it,
 * because faulting pages in again costs a hundred times as much as reusing them. */
#ifndef TPI_ARENA_RELEASE_H
#define TPI_ARENA_RELEASE_H

#include "core/arena/arena.h"

/* The rule: the most that the arena may hold once `coming` more bytes are live. That is 1.3 times
 * its peak, or its init_size if that is more; with a release threshold, the live bytes plus the
 * threshold. Both have a few MiB added, fewer than the 16 promised. Takes the ledger's lock. */
size_t tpi_arena_may_hold(tp_arena *arena, size_t coming);

/* Gives memory back if more than the release threshold lies unused. `local` may be NULL. */
void tpi_arena_trim(tp_arena *arena, tpi_local *local);

static inline void tpi_arena_after_free(tp_arena *arena, tpi_local *local) {
    if (TPI_UNLIKELY(TPI_LOAD(arena->option[TP_OPTION_RELEASE_THRESHOLD]) != SIZE_MAX))
        tpi_arena_trim(arena, local);
}

/* Before a large allocation: gives back free pages that are too few to serve it. */
void tpi_arena_make_way(tp_arena *arena, size_t bytes);

/* The bytes that it holds, as of tpi_jemalloc_refresh. With `urgent`, safe in a signal handler. */
size_t tpi_arena_resident(const tp_arena *arena, size_t live, bool urgent);

#endif
