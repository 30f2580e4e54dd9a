/* How much a thread may cache. No other thread can empty an idle one's caches, since the fast path
 * takes no lock. So the arena has a budget, and a thread gets its share only as it shows a need. */
#ifndef TPI_ARENA_CACHE_H
#define TPI_ARENA_CACHE_H

#include "core/arena/arena.h"

/* For a bin that is full. Gives whether it now has room. */
bool tpi_cache_widen(tp_arena *arena, tpi_local *local, size_t size_class);
/* For a block that passes its bin by. Gives whether it may go through jemalloc's cache. */
bool tpi_cache_admit(tp_arena *arena, tpi_local *local, size_t size_class);
/* Whether the thread has been refused so often that it should empty its caches and start afresh:
 * its share may have gone to sizes that it no longer uses. */
bool tpi_cache_is_stale(const tpi_local *local);
/* Returns the thread's share. Its caches are empty. */
void tpi_cache_forfeit(tp_arena *arena, tpi_local *local);

#endif
