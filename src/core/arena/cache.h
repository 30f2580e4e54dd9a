/* How much a thread may cache. No other thread can empty an idle one's caches, since the fast path
 * takes no lock. So the arena has a budget, and a thread gets its share only as it shows a need.
 * It caches no class that it only frees: each such block could keep a slab, and serve nobody. */
#ifndef TPI_ARENA_CACHE_H
#define TPI_ARENA_CACHE_H

#include "core/arena/arena.h"

/* For a bin that is full. Gives whether it now has room. */
bool tpi_cache_widen(tp_arena *arena, tpi_local *local, size_t size_class);
/* For a block that passes its bin by. Gives whether it may go through jemalloc's cache. */
bool tpi_cache_admit(tp_arena *arena, tpi_local *local, size_t size_class);

/* For an allocation that no bin serves. Gives whether the thread has been refused so often that it
 * should empty its caches: its share may have gone to sizes that it no longer uses. */
static inline bool tpi_cache_note_miss(tpi_local *local) {
    enum { REFUSALS_TO_START_AFRESH = 16384 };
    local->cache.surplus -= local->cache.surplus > 0;
    local->cache.is_draining = false;
    return local->cache.refusals >= REFUSALS_TO_START_AFRESH;
}

/* After many frees, each cached block can keep a whole slab in use. Gives whether that may be so.
 * A thread that drains has emptied its caches, and caches nothing until it next allocates. */
static inline bool tpi_cache_may_pin_slabs(const tpi_local *local) {
    enum { MANY_FREES = 128 };
    return local->cache.surplus >= MANY_FREES && !local->cache.is_draining;
}

/* Returns the thread's share. Its caches are empty. */
void tpi_cache_forfeit(tp_arena *arena, tpi_local *local);

#endif
