/* Runs of whole pages, from the thread's shelf or else from the arena's space. `local` may be NULL,
 * and is else the caller's. */
#ifndef TPI_ARENA_PAGES_H
#define TPI_ARENA_PAGES_H

#include "core/arena/arena.h"

/* Only those that are at hand or warm. NULL: there are none. */
void *tpi_take_warm_pages(tp_arena *arena, tpi_local *local, size_t bytes, size_t alignment);
/* Cold ones if need be. NULL: out of memory. */
void *tpi_take_any_pages(tp_arena *arena, size_t bytes, size_t alignment, bool grows);
void tpi_give_pages(tp_arena *arena, tpi_local *local, void *pages, size_t bytes);

/* These return shelved pages to the space, from any thread. */
void tpi_clear_shelf(tp_arena *arena, tpi_local *local);
void tpi_clear_shelves(tp_arena *arena);

#endif
