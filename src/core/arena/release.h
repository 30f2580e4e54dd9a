/* How much memory an arena holds, and when it gives some back. It keeps what the rule allows,
 * because faulting pages in again costs a hundred times as much as reusing them. */
#ifndef TPI_ARENA_RELEASE_H
#define TPI_ARENA_RELEASE_H

#include "core/arena/arena.h"

/* The rule: the most that the arena may hold once `coming` more bytes are live. That is 1.3 times
 * its peak, or its init_size if that is more; with a release threshold, the live bytes plus the
 * threshold. Both have a few MiB added, fewer than the 16 promised. Takes the ledger's lock. */
size_t tpi_arena_may_hold(tp_arena *arena, size_t coming);

/* Gives back what the rule does not allow. */
void tpi_arena_trim(tp_arena *arena);

static inline void tpi_arena_after_alloc(tp_arena *arena) {
    if (TPI_UNLIKELY(TPI_LOAD(arena->space.unsettled)))
        tpi_arena_trim(arena);
}

/* A threshold's bound falls with the posted bytes, and posting leaves a batch empty. */
static inline void tpi_arena_after_free(tp_arena *arena, const tpi_local *local) {
    if (TPI_UNLIKELY(TPI_LOAD(arena->space.unsettled)) ||
        (TPI_UNLIKELY(TPI_LOAD(arena->option[TP_OPTION_RELEASE_THRESHOLD]) != SIZE_MAX) &&
         (!local || !local->batch.changed)))
        tpi_arena_trim(arena);
}

/* Copies a block of whole pages, which no longer counts as live, into its larger successor. It
 * frees the pages as it goes, so that the two are never resident at once. */
void tpi_arena_move_pages(tp_arena *arena, const tpi_block *from, const tpi_block *to);

/* The bytes that it holds. Safe in a signal handler. */
size_t tpi_arena_resident(const tp_arena *arena, size_t live);

#endif
