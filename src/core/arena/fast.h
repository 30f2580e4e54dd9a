/* The fastest path of a small block, once past its gate. alloc.c takes it, and cost.c times it.
 *
 * It uses no more registers than a call may change, so it needs no stack frame. That is why the
 * accounts come first, and why it ends in one of the caller's functions, which find the arena
 * through `local`. The class is found before any store, since a load after one may have to wait for
 * its address. */
#ifndef TPI_ARENA_FAST_H
#define TPI_ARENA_FAST_H

#include "core/arena/arena.h"
#include "core/timer/site.h"

/* `past_bin` gets a block that is charged, and whose bin is empty. */
TPI_INLINE void *tpi_fast_alloc(tpi_local *local, size_t bytes,
                                void *(*uncharged)(tp_arena *arena, size_t bytes),
                                void *(*past_bin)(tpi_local *local, size_t bytes, uint32_t site)) {
    uint32_t site = 0;
    size_t size_class = tpi_class_of(bytes % TPI_WINDOW); /* a larger block is not charged */
    if (!tpi_site_number_now(&site) ||
        !tpi_batch_try_charge(&local->batch, tpi_batch_guess_cell(&local->batch, site), site,
                              bytes))
        return uncharged(local->arena, bytes);
    if (TPI_UNLIKELY(!local->bins.first[size_class]))
        return past_bin(local, bytes, site);
    return tpi_header_open(tpi_bin_pop(&local->bins, size_class), local->secret,
                           tpi_facts(site, bytes, size_class));
}

/* For a block that has room for a header. False: nothing was done. `past_bin` gets one that is
 * credited, and whose bin is full. */
TPI_INLINE bool tpi_fast_free(tpi_local *local, void *block,
                              void (*past_bin)(tpi_local *local, void *block)) {
    tpi_header *header = (tpi_header *)block - 1;
    if (TPI_UNLIKELY(!tpi_header_is_live(header, local->secret)))
        return false;
    uint32_t site = tpi_header_site(header);
    size_t size_class = tpi_header_class(header);
    if (!tpi_batch_try_credit(&local->batch, tpi_batch_guess_cell(&local->batch, site), site,
                              (int64_t)tpi_header_bytes(header)))
        return false;
    tpi_header_close(header);
    if (TPI_LIKELY(local->bins.room[size_class]))
        tpi_bin_push(&local->bins, size_class, header);
    else
        past_bin(local, block);
    return true;
}

#endif
