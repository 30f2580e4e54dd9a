/* The program's heap, as libtinyprof-heap reports it. Without that add-on, all of this does
 * nothing. It is no tp_arena: it has no options and calls no hooks, since it runs inside malloc. */
#ifndef TPI_ARENA_HEAP_H
#define TPI_ARENA_HEAP_H

#include "core/arena/heap_host.h"

extern TPI_HIDDEN const tpi_heap_calls tpi_heap_entries;

bool tpi_heap_is_attached(void);
/* Whether new blocks are counted, as they are from when the add-on attaches. */
void tpi_heap_switch(bool on);
bool tpi_heap_is_on(void);
/* As tpi_ledger_restart. */
void tpi_heap_restart(int64_t now, bool forget);

/* An arena now counts the memory at `address`, so the heap gives up the block that holds it. That
 * block starts there, or is the caller's latest. */
void tpi_heap_cede(const void *address);
/* The same for memory of which only the size is known. It may have been cut from a new block of
 * `chunk_bytes`. */
void tpi_heap_cede_latest(size_t bytes, size_t chunk_bytes);

#endif
