/* The paths of small blocks. The fastest moves a block to or from this thread's cache, and four
 * counters: no lock, atomic read-modify-write, clock read or call. The next also takes limits, new
 * highs and a cache that is empty or full. Everything else goes to block.c. */
#include "core/arena/limit.h"
#include "core/arena/release.h"
#include "core/arena/source.h"
#include "core/hooks/hooks.h"
#include "core/timer/site.h"

#include <string.h>

/* What both paths look up. `cell` is NULL if block.c is needed. */
typedef struct account {
    tpi_local *local;
    tpi_site_cell *cell;
} account;

TPI_INLINE account find_account(const tp_arena *arena, uint32_t site) {
    tpi_local *local = tpi_local_find(arena);
    if (TPI_UNLIKELY(!local) || TPI_UNLIKELY(TPI_LOAD(tpi_detours) & TPI_DETOUR_MEMORY_HOOKS))
        return (account){NULL, NULL};
    return (account){local, tpi_map_find(&local->batch.cells, site)};
}

TPI_INLINE account account_for_alloc(const tp_arena *arena) {
    uint32_t site = 0;
    return tpi_site_number_now(&site) ? find_account(arena, site) : (account){NULL, NULL};
}

TPI_INLINE account account_for_free(const tp_arena *arena, const void *block) {
    if (TPI_UNLIKELY(!tpi_known_to_follow_header(block)))
        return (account){NULL, NULL};
    const tpi_header *header = (const tpi_header *)block - 1;
    if (TPI_UNLIKELY(!tpi_header_is_live(header, arena->secret)))
        return (account){NULL, NULL};
    return find_account(arena, tpi_header_site(header));
}

TPI_NOINLINE static void *alloc_with_calls(tp_arena *arena, size_t bytes) {
#if TPI_HAVE_JEMALLOC
    account a = arena && bytes < TPI_LOAD(arena->small_below) && TPI_ACQUIRE(arena->had_headers) &&
                        !tpi_was_interrupted()
                    ? account_for_alloc(arena)
                    : (account){NULL, NULL};
    if (a.cell && tpi_limit_take(arena, a.local, bytes, false)) {
        size_t size_class = tpi_class_of(bytes);
        tpi_header *header = tpi_small_take(arena, a.local, size_class);
        if (header && !tpi_batch_try_charge(&a.local->batch, a.cell, (int64_t)bytes))
            tpi_batch_charge(&arena->ledger, &a.local->batch, a.cell, bytes);
        if (header) {
            tpi_arena_settle(arena, a.local);
            return tpi_header_open(header, arena->secret,
                                   tpi_facts(a.cell->share.key, bytes, size_class));
        }
        tpi_limit_give(arena, a.local, bytes);
    }
#endif
    return tpi_block_alloc(arena, bytes, 1, false);
}

TPI_NOINLINE static void free_with_calls(tp_arena *arena, void *block) {
    if (TPI_UNLIKELY(tpi_was_interrupted())) /* an exit handler's, whose block can stay */
        return;
#if TPI_HAVE_JEMALLOC
    account a = arena && TPI_LOAD(arena->small_below) ? account_for_free(arena, block)
                                                      : (account){NULL, NULL};
    if (a.cell) {
        tpi_header *header = (tpi_header *)block - 1;
        size_t bytes = tpi_header_bytes(header);
        if (!tpi_batch_try_credit(&a.local->batch, a.cell, (int64_t)bytes))
            tpi_batch_credit(&arena->ledger, &a.local->batch, a.cell->share.key, bytes);
        tpi_header_close(header, arena->secret);
        tpi_small_give(arena, a.local, header, tpi_header_class(header));
        tpi_limit_give(arena, a.local, bytes);
        tpi_arena_settle(arena, a.local);
        return;
    }
#endif
    tpi_block_free(arena, block);
}

void *tp_arena_alloc(tp_arena *arena, size_t bytes) {
    if (TPI_UNLIKELY(!arena) || TPI_UNLIKELY(bytes >= TPI_LOAD(arena->fast_below)))
        return alloc_with_calls(arena, bytes);
    account a = account_for_alloc(arena);
    if (TPI_UNLIKELY(!a.cell))
        return alloc_with_calls(arena, bytes);
    size_t size_class = tpi_class_of(bytes);
    tpi_bin *bin = &a.local->bins[size_class];
    if (TPI_UNLIKELY(!bin->first) || !tpi_batch_try_charge(&a.local->batch, a.cell, (int64_t)bytes))
        return alloc_with_calls(arena, bytes);
    return tpi_header_open(tpi_bin_pop(bin), arena->secret,
                           tpi_facts(a.cell->share.key, bytes, size_class));
}

TPI_INLINE bool try_free(tp_arena *arena, void *block) {
    if (TPI_UNLIKELY(!arena) || TPI_UNLIKELY(!TPI_LOAD(arena->fast_below)))
        return false;
    account a = account_for_free(arena, block);
    if (TPI_UNLIKELY(!a.cell))
        return false;
    tpi_header *header = (tpi_header *)block - 1;
    tpi_bin *bin = &a.local->bins[tpi_header_class(header)];
    if (TPI_UNLIKELY(!bin->room) ||
        !tpi_batch_try_credit(&a.local->batch, a.cell, (int64_t)tpi_header_bytes(header)))
        return false;
    tpi_header_close(header, arena->secret);
    tpi_bin_push(bin, header);
    return true;
}

void tp_arena_free(tp_arena *arena, void *block) {
    if (TPI_UNLIKELY(!try_free(arena, block)))
        free_with_calls(arena, block);
}

void *tp_arena_calloc(tp_arena *arena, size_t count, size_t bytes) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, bytes, &total))
        return tpi_refuse(arena, SIZE_MAX, "count times size overflows");
    if (!arena || total >= TPI_LOAD(arena->small_below))
        return tpi_block_alloc(arena, total, 1, true);
    void *block = tp_arena_alloc(arena, total);
    return block ? memset(block, 0, total) : NULL;
}

void *tp_arena_realloc(tp_arena *arena, void *block, size_t bytes) {
    return block ? tpi_block_realloc(arena, block, bytes) : tp_arena_alloc(arena, bytes);
}

void *tp_arena_alloc_aligned(tp_arena *arena, size_t alignment, size_t bytes) {
    if (!alignment || alignment & (alignment - 1))
        return tpi_refuse(arena, bytes, "the alignment is not a power of two");
    return alignment <= sizeof(tpi_header) ? tp_arena_alloc(arena, bytes)
                                           : tpi_block_alloc(arena, bytes, alignment, false);
}
