/* The hot path: a small block from or to this thread's cache, and four counters. No lock, atomic
 * read-modify-write, clock read or stack frame. Everything else goes to block.c. */
#include "arena/arena.h"
#include "hooks/hooks.h"
#include "timer/thread.h"

#include <string.h>

TPI_INLINE bool has_detour(void) {
    return TPI_UNLIKELY(TPI_LOAD(tpi_detours) & TPI_DETOUR_MEMORY_HOOKS);
}

/* Gives NULL if the general path is needed. */
TPI_INLINE void *try_alloc(tp_arena *arena, size_t bytes) {
    if (TPI_UNLIKELY(!arena) || TPI_UNLIKELY(bytes >= TPI_LOAD(arena->fast_below)) || has_detour())
        return NULL;
    tpi_local *local = tpi_local_find(arena);
    const tpi_thread *thread = tpi_self;
    if (TPI_UNLIKELY(!local) || (tpi_thread_is_stale(thread) && TPI_LOAD(tp_private_on)))
        return NULL;
    uint32_t site = thread->current->path_number;
    tpi_cell *cell = tpi_map_find(&local->batch.cells, site);
    tpi_bin *bin = &local->bins[tpi_class_of(bytes)];
    if (TPI_UNLIKELY(!cell) || TPI_UNLIKELY(!bin->first) ||
        !tpi_batch_try_charge(&local->batch, cell, (int64_t)bytes))
        return NULL;
    return tpi_header_open(tpi_bin_pop(bin), arena->secret, bytes, site);
}

TPI_INLINE bool try_free(tp_arena *arena, void *block) {
    if (TPI_UNLIKELY(!arena) || TPI_UNLIKELY(!TPI_LOAD(arena->fast_below)) ||
        TPI_UNLIKELY(!tpi_may_have_header(block)) || has_detour())
        return false;
    tpi_header *header = (tpi_header *)block - 1;
    tpi_local *local = tpi_local_find(arena);
    if (TPI_UNLIKELY(!local) || TPI_UNLIKELY(!tpi_header_is_live(header, arena->secret)))
        return false;
    size_t bytes = header->facts >> 32;
    tpi_cell *cell = tpi_map_find(&local->batch.cells, (uint32_t)header->facts);
    tpi_bin *bin = &local->bins[tpi_class_of(bytes)];
    if (TPI_UNLIKELY(!cell) || TPI_UNLIKELY(!bin->room) ||
        !tpi_batch_try_credit(&local->batch, cell, (int64_t)bytes))
        return false;
    tpi_header_close(header, arena->secret);
    tpi_bin_push(bin, header);
    return true;
}

void *tp_arena_alloc(tp_arena *arena, size_t bytes) {
    void *block = try_alloc(arena, bytes);
    return TPI_LIKELY(block) ? block : tpi_block_alloc(arena, bytes, 1, false);
}

void tp_arena_free(tp_arena *arena, void *block) {
    if (TPI_UNLIKELY(!try_free(arena, block)))
        tpi_block_free(arena, block);
}

void *tp_arena_calloc(tp_arena *arena, size_t count, size_t bytes) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, bytes, &total))
        return tpi_refuse(arena, SIZE_MAX, "count times size overflows");
    void *block = try_alloc(arena, total);
    return block ? memset(block, 0, total) : tpi_block_alloc(arena, total, 1, true);
}

void *tp_arena_alloc_aligned(tp_arena *arena, size_t alignment, size_t bytes) {
    if (!alignment || alignment & (alignment - 1))
        return tpi_refuse(arena, bytes, "the alignment is not a power of two");
    return alignment <= sizeof(tpi_header) ? tp_arena_alloc(arena, bytes)
                                           : tpi_block_alloc(arena, bytes, alignment, false);
}
