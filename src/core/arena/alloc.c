/* The paths of small blocks. The fastest, in fast.h, moves a block to or from this thread's bins,
 * and four counters: no lock, atomic read-modify-write, clock read or call. The next also takes
 * limits, new highs and changes that leave the window. Everything else goes to block.c. */
#include "core/arena/batch.h"
#include "core/arena/cost.h"
#include "core/arena/fast.h"
#include "core/arena/limit.h"
#include "core/arena/release.h"
#include "core/arena/source.h"
#include "core/hooks/hooks.h"

#include <string.h>

static void *alloc_in_general(tp_arena *arena, size_t bytes, size_t alignment, bool zero) {
    void *block = NULL;
    TPI_METERED(block = tpi_block_alloc(arena, bytes, alignment, zero), 1);
    return block;
}

#if TPI_HAVE_JEMALLOC

TPI_INLINE bool has_live_header(const void *block, const uint64_t *secret) {
    return TPI_LIKELY(tpi_known_to_follow_header(block)) &&
           TPI_LIKELY(tpi_header_is_live((const tpi_header *)block - 1, *secret));
}

/* NULL if block.c is needed. */
TPI_INLINE tpi_site_cell *find_cell(tp_arena *arena, tpi_local *local, uint32_t site) {
    if (!local || TPI_LOAD(tpi_detours) & TPI_DETOUR_MEMORY_HOOKS)
        return NULL;
    if (TPI_LOAD(local->gate) == TPI_GATE_SHUT && !TPI_LOAD(arena->option[TP_OPTION_LIMIT]))
        tpi_local_open_gate(arena, local);
    return tpi_map_find(&local->batch.cells, site);
}

TPI_INLINE void *alloc_unmetered(tp_arena *arena, size_t bytes) {
    uint32_t site = 0;
    if (!arena || bytes >= TPI_LOAD(arena->small_below) || !TPI_ACQUIRE(arena->had_headers) ||
        tpi_was_interrupted() || !tpi_site_number_now(&site))
        return tpi_block_alloc(arena, bytes, 1, false);
    tpi_local *local = tpi_local_find(arena);
    tpi_site_cell *cell = find_cell(arena, local, site);
    if (cell && tpi_limit_take(arena, local, bytes, false)) {
        tpi_batch *batch = &local->batch;
        size_t size_class = tpi_class_of(bytes);
        tpi_header *header = local->bins.first[size_class]
                                 ? tpi_bin_pop(&local->bins, size_class)
                                 : tpi_small_take(arena, local, size_class);
        if (header) {
            if (!tpi_batch_try_charge(batch, cell, site, bytes))
                tpi_batch_charge(&arena->ledger, batch, cell, bytes, tpi_arena_allows_slack(arena));
            if (cell->allocs % TPI_ALLOCS_PER_READING == 0 && cell->allocs &&
                TPI_LOAD(local->gate) != TPI_GATE_SHUT)
                tpi_arena_charge_fast_pairs(TPI_ALLOCS_PER_READING);
            tpi_arena_settle(arena, local);
            return tpi_header_open(header, arena->secret, tpi_facts(site, bytes, size_class));
        }
        tpi_limit_give(arena, local, bytes);
    }
    return tpi_block_alloc(arena, bytes, 1, false);
}

TPI_INLINE void free_unmetered(tp_arena *arena, void *block) {
    if (TPI_UNLIKELY(tpi_was_interrupted())) /* an exit handler's, whose block can stay */
        return;
    if (arena && TPI_LOAD(arena->small_below) && has_live_header(block, &arena->secret)) {
        tpi_header *header = (tpi_header *)block - 1;
        uint32_t site = tpi_header_site(header);
        tpi_local *local = tpi_local_find(arena);
        tpi_site_cell *cell = find_cell(arena, local, site);
        if (cell) {
            tpi_batch *batch = &local->batch;
            size_t bytes = tpi_header_bytes(header), size_class = tpi_header_class(header);
            if (!tpi_batch_try_credit(batch, cell, site, (int64_t)bytes))
                tpi_batch_credit(&arena->ledger, batch, site, bytes, tpi_arena_allows_slack(arena));
            tpi_header_close(header);
            if (local->bins.room[size_class])
                tpi_bin_push(&local->bins, size_class, header);
            else
                tpi_small_give(arena, local, header, size_class);
            tpi_limit_give(arena, local, bytes);
            tpi_arena_settle(arena, local);
            return;
        }
    }
    tpi_block_free(arena, block);
}

TPI_NOINLINE static void *alloc_with_calls(tp_arena *arena, size_t bytes) {
    void *block = NULL;
    TPI_METERED(block = alloc_unmetered(arena, bytes), 1);
    return block;
}

TPI_NOINLINE static void free_with_calls(tp_arena *arena, void *block) {
    TPI_METERED(free_unmetered(arena, block), 1);
}

TPI_NOINLINE static void *alloc_past_bin(tpi_local *local, size_t bytes, uint32_t site) {
    tp_arena *arena = local->arena;
    size_t size_class = tpi_class_of(bytes);
    tpi_header *header = tpi_was_interrupted() ? NULL : tpi_small_take(arena, local, size_class);
    if (TPI_UNLIKELY(!header)) {
        tpi_batch_uncharge(&local->batch, tpi_batch_guess_cell(&local->batch, site),
                           (int64_t)bytes);
        return tpi_block_alloc(arena, bytes, 1, false);
    }
    tpi_arena_settle(arena, local);
    return tpi_header_open(header, local->secret, tpi_facts(site, bytes, size_class));
}

TPI_NOINLINE static void free_past_bin(tpi_local *local, void *block) {
    tpi_header *header = (tpi_header *)block - 1;
    if (TPI_UNLIKELY(tpi_was_interrupted()))
        return;
    tpi_small_give(local->arena, local, header, tpi_header_class(header));
    tpi_arena_settle(local->arena, local);
}

/* Finds the caller's part of the arena. False: there is none, or its gate is shut. One comparison
 * does for the arena that the thread used last. */
TPI_INLINE bool pass_gate(const tp_arena *arena, tpi_local **local) {
    *local = tpi_locals.latest;
    if (TPI_LIKELY(TPI_LOAD((*local)->gate) == (uintptr_t)arena))
        return true;
    if ((*local)->arena == arena || !arena || !(*local = tpi_local_find(arena)))
        return false;
    tpi_locals.latest = *local;
    return TPI_LOAD((*local)->gate) == (uintptr_t)arena;
}

void *tp_arena_alloc(tp_arena *arena, size_t bytes) {
    tpi_local *local = NULL;
    return pass_gate(arena, &local) ? tpi_fast_alloc(local, bytes, alloc_with_calls, alloc_past_bin)
                                    : alloc_with_calls(arena, bytes);
}

void tp_arena_free(tp_arena *arena, void *block) {
    tpi_local *local = NULL;
    if (TPI_UNLIKELY(!pass_gate(arena, &local)))
        free_with_calls(arena, block);
    else if (TPI_UNLIKELY(!tpi_known_to_follow_header(block)) ||
             TPI_UNLIKELY(!tpi_fast_free(local, block, free_past_bin)))
        free_with_calls(local->arena, block);
}

#else

void *tp_arena_alloc(tp_arena *arena, size_t bytes) {
    return alloc_in_general(arena, bytes, 1, false);
}

void tp_arena_free(tp_arena *arena, void *block) {
    if (!tpi_was_interrupted())
        TPI_METERED(tpi_block_free(arena, block), 1);
}

#endif

void *tp_arena_calloc(tp_arena *arena, size_t count, size_t bytes) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, bytes, &total))
        return tpi_refuse(arena, SIZE_MAX, "count times size overflows");
    if (!arena || total >= TPI_LOAD(arena->small_below))
        return alloc_in_general(arena, total, 1, true);
    void *block = tp_arena_alloc(arena, total);
    return block ? memset(block, 0, total) : NULL;
}

void *tp_arena_realloc(tp_arena *arena, void *block, size_t bytes) {
    if (!block)
        return tp_arena_alloc(arena, bytes);
    TPI_METERED(block = tpi_block_realloc(arena, block, bytes), 2);
    return block;
}

void *tp_arena_alloc_aligned(tp_arena *arena, size_t alignment, size_t bytes) {
    if (!alignment || alignment & (alignment - 1))
        return tpi_refuse(arena, bytes, "the alignment is not a power of two");
    return alignment <= sizeof(tpi_header) ? tp_arena_alloc(arena, bytes)
                                           : alloc_in_general(arena, bytes, alignment, false);
}
