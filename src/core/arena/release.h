/* How much memory an arena holds, and when it gives some back. It keeps what the rule allows,
 * because faulting pages in again costs a hundred times as much as reusing them. */
#ifndef TPI_ARENA_RELEASE_H
#define TPI_ARENA_RELEASE_H

#include "core/arena/cache.h"
#include "core/arena/source.h"

/* What trimming allows on top of the rule's first term. */
enum { TPI_MARGIN = 12 << 20 };

/* The rule: the most that the arena may hold once `coming` more bytes are live. That is 1.3 times
 * its peak, or its init_size if that is more; with a release threshold, the live bytes plus the
 * threshold. Both have a few MiB added, fewer than the 16 promised. Takes the ledger's lock. */
size_t tpi_arena_may_hold(tp_arena *arena, size_t coming);

/* Gives back what the rule does not allow of the arena's own memory. */
void tpi_arena_trim(tp_arena *arena);

/* A threshold's bound falls with the live bytes, so once it can be passed, large frees must be
 * posted. Supplied memory counts its live bytes itself. */
static inline bool tpi_arena_allows_slack(const tp_arena *arena) {
    size_t threshold = TPI_LOAD(arena->option[TP_OPTION_RELEASE_THRESHOLD]);
    size_t held = TPI_LOAD(arena->space.held);
    return threshold >= SIZE_MAX / 2 ||
           (held <= threshold + TPI_MARGIN && !TPI_LOAD(arena->had_malloc));
}

/* After an allocation or a free. Posting leaves a batch empty; then a threshold's bound has moved,
 * and slabs may have emptied. Scattered blocks can also empty many between two postings. `local`
 * may be NULL. */
static inline void tpi_arena_settle(tp_arena *arena, const tpi_local *local) {
    enum { WORTH_PURGING = 2 << 20 };
    const tpi_space *space = &arena->space;
    bool is_over = TPI_LOAD(space->held) > TPI_LOAD(space->allowed);
    if (TPI_UNLIKELY(TPI_LOAD(space->unsettled)) ||
        (TPI_UNLIKELY(is_over) && tpi_jemalloc_empty_bytes(arena) > WORTH_PURGING) ||
        ((!local || !local->batch.changed) &&
         (TPI_LOAD(arena->option[TP_OPTION_RELEASE_THRESHOLD]) != SIZE_MAX || is_over ||
          (local && tpi_cache_may_pin_slabs(local)))))
        tpi_arena_trim(arena);
}

/* Copies a block of whole pages, which no longer counts as live, into its larger successor. It
 * frees the pages as it goes, so that the two are never resident at once. */
void tpi_arena_move_pages(tp_arena *arena, const tpi_block *from, const tpi_block *to);

/* The same care for a block from malloc, which is about to be freed. */
void tpi_copy_and_discard(char *to, char *from, size_t bytes);

/* The bytes that it holds. Safe in a signal handler. */
size_t tpi_arena_resident(const tp_arena *arena, size_t live);

#endif
