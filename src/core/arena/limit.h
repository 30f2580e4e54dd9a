/* An arena's limit. Threads take allowances from it, so they share no counter, and all
 * allowances are taken back before anything is refused, so the limit is exact. */
#ifndef TPI_ARENA_LIMIT_H
#define TPI_ARENA_LIMIT_H

#include "core/arena/arena.h"

/* Only for an arena that has a limit. Giving works without a `local`. */
bool tpi_limit_take_some(tp_arena *arena, tpi_local *local, size_t bytes, bool force);
void tpi_limit_give_some(tp_arena *arena, tpi_local *local, size_t bytes);

static inline bool tpi_limit_take(tp_arena *arena, tpi_local *local, size_t bytes, bool force) {
    return !TPI_LOAD(arena->option[TP_OPTION_LIMIT]) ||
           tpi_limit_take_some(arena, local, bytes, force);
}

static inline void tpi_limit_give(tp_arena *arena, tpi_local *local, size_t bytes) {
    if (TPI_LOAD(arena->option[TP_OPTION_LIMIT]))
        tpi_limit_give_some(arena, local, bytes);
}

/* Whether taking would succeed now. It takes nothing. */
static inline bool tpi_limit_allows(tp_arena *arena, tpi_local *local, size_t bytes) {
    if (!TPI_LOAD(arena->option[TP_OPTION_LIMIT]) || TPI_LOAD(local->allowance) >= (int64_t)bytes)
        return true;
    bool allowed = tpi_limit_take_some(arena, local, bytes, false);
    if (allowed)
        tpi_limit_give_some(arena, local, bytes);
    return allowed;
}

/* For these two the caller holds the ledger's lock. Clearing follows a reset. */
void tpi_limit_set(tp_arena *arena, size_t limit);
void tpi_limit_clear(tp_arena *arena);

#endif
