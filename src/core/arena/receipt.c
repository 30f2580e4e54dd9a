#include "core/arena/receipt.h"

#include "core/arena/arena.h"
#include "core/arena/cost.h"
#include "core/arena/foreign.h"
#include "core/hooks/detour.h"

#include <stdlib.h>

/* A thread gives the same one for all blocks of a site. But hooks tell blocks apart by their
 * addresses, so for them each block gets a copy. */
typedef struct tpi_receipt {
    long mark;
    tp_arena *arena;
    uint64_t secret; /* the arena's, which a reset changes */
    uint32_t site;
    bool is_copy, is_reservation;
} tpi_receipt;

/* NULL: out of memory. */
static tpi_receipt *receipt_for(tp_arena *arena, tpi_local *local, tpi_site_cell *cell) {
    uint64_t secret = TPI_LOAD(arena->secret);
    bool is_copy = TPI_LOAD(tpi_detours) & TPI_DETOUR_MEMORY_HOOKS;
    if (TPI_LIKELY(!is_copy && cell->receipt && cell->receipt->secret == secret))
        return cell->receipt;
    tpi_receipt *fresh = is_copy ? tpi_malloc(sizeof *fresh)
                                 : (cell->receipt = TPI_NEW(&local->batch.pool, tpi_receipt, 1));
    if (fresh)
        *fresh = (tpi_receipt){-1, arena, secret, cell->share.key, is_copy, false};
    return fresh;
}

TPI_NOINLINE static tpi_receipt *issue(tp_arena *arena, size_t bytes) {
    tpi_site_cell *cell = tpi_block_find_cell(arena, bytes);
    tpi_receipt *receipt = cell ? receipt_for(arena, tpi_local_find(arena), cell) : NULL;
    if (receipt)
        tpi_block_count(arena, cell, &(tpi_block){.address = receipt, .bytes = bytes});
    return receipt;
}

TPI_NOINLINE static void redeem(tpi_receipt *receipt, size_t bytes) {
    tp_arena *arena = receipt->arena;
    tpi_block block = {receipt, bytes, .site = receipt->site, .source = TPI_SOURCE_TRACKED};
    if (TPI_LIKELY(receipt->secret == TPI_LOAD(arena->secret)))
        tpi_block_retire(arena, &block);
    else if (receipt->is_reservation)
        tpi_reservation_end(arena);
    else /* a reset has counted it as freed */
        __atomic_sub_fetch(&arena->tracked_bytes, bytes, __ATOMIC_RELAXED);
    if (receipt->is_copy)
        free(receipt);
}

void *tpi_receipt_issue(tp_arena *arena, size_t bytes) {
    void *receipt = NULL;
    TPI_METERED(receipt = issue(arena, bytes), 0);
    return receipt;
}

void *tpi_receipt_for_reservation(tp_arena *arena, const char *timer, size_t bytes) {
    tpi_receipt *receipt = tpi_malloc(sizeof *receipt);
    if (!receipt)
        return NULL;
    *receipt = (tpi_receipt){-1, arena, ~TPI_LOAD(arena->secret), 0, true, true};
    tpi_reservation_begin(arena, timer, bytes);
    return receipt;
}

void tpi_receipt_redeem(void *receipt, size_t bytes) {
    TPI_METERED(redeem(receipt, bytes), 0);
}
