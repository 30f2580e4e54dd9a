/* Blocks cut from chunks that the program supplies. The calls that say so run its callbacks, and
 * may never return: their callers hold no lock, and have nothing half done. */
#ifndef TPI_ARENA_SOURCE_USER_H
#define TPI_ARENA_SOURCE_USER_H

#include "core/arena/source.h"

/* NULL: out of memory. */
tpi_user_memory *tpi_user_new(tpi_pool *pool);

/* Runs callbacks. Fills `address` and `token` from `bytes` and `alignment_log2`. The block is
 * zeroed if `zero`, or starts as a copy of `old` if that is not NULL. */
bool tpi_user_take(tp_arena *arena, tpi_local *local, tpi_block *block, bool zero,
                   const tpi_block *old);
/* Whether the block now has `bytes` where it is. Only large ones try. */
bool tpi_user_resize(tp_arena *arena, const tpi_block *block, size_t bytes);
/* `local` may be NULL. */
void tpi_user_give(tp_arena *arena, tpi_local *local, const tpi_block *block);
/* Runs callbacks. Makes one chunk of that size, for blocks of any size. */
bool tpi_user_reserve(tp_arena *arena, size_t bytes);
/* Runs callbacks. Releases the idle chunks that the arena may not keep. */
void tpi_user_trim(tp_arena *arena);
/* Runs callbacks. Frees every block, even one whose callback never came back, and trims. With
 * `destroy` it keeps no chunk. */
void tpi_user_reset(tp_arena *arena, bool destroy);

#endif
