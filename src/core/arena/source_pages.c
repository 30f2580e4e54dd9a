/* Large blocks: whole pages of the arena's space. jemalloc would round them up by a quarter. */
#include "core/arena/pages.h"
#include "core/arena/source.h"

#include <string.h>

static bool take(tp_arena *arena, tpi_local *local, tpi_block *block, bool zero) {
    bool grows = block->address != NULL; /* realloc starts from a copy of the old block */
    block->token = &arena->space;
    block->address = tpi_take_pages(arena, local, TPI_MAX(block->bytes, 1),
                                    (size_t)1 << block->alignment_log2, grows);
    if (block->address && zero && block->bytes > TPI_MAX_SMALL)
        tpi_space_clear(block->address, block->bytes);
    else if (block->address && zero)
        memset(block->address, 0, block->bytes);
    return block->address != NULL;
}

static void give(tp_arena *arena, tpi_local *local, const tpi_block *block) {
    tpi_give_pages(arena, local, block->address, TPI_MAX(block->bytes, 1));
}

static bool resize(const tpi_block *block, size_t bytes) {
    return bytes > TPI_MAX_SLAB_BLOCK &&
           tpi_space_resize(block->token, block->address, TPI_MAX(block->bytes, 1), bytes);
}

const tpi_source tpi_pages_source = {take, give, resize};
