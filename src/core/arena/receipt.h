/* Counting the blocks of an allocator that keeps a pointer for us beside each, as AMReX's do. They
 * need no entry in the table, whose cache misses would be most of their cost. */
#ifndef TPI_ARENA_RECEIPT_H
#define TPI_ARENA_RECEIPT_H

#include "tinyprof/arena.h"

/* Like tp_arena_track. The receipt starts with a long of -1. NULL: the block is not counted. */
void *tpi_receipt_issue(tp_arena *arena, size_t bytes);
/* The same for a reservation: see foreign.h. */
void *tpi_receipt_for_reservation(tp_arena *arena, const char *timer, size_t bytes);
/* Once for each block, with the bytes that it had. */
void tpi_receipt_redeem(void *receipt, size_t bytes);

#endif
