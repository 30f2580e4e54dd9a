/* A few large blocks that a thread has freed and will probably ask for again. Only that thread puts
 * one there, but any may take them away, so the shelves of idle threads need no budget. */
#ifndef TPI_ARENA_SHELF_H
#define TPI_ARENA_SHELF_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TPI_SHELF_PLACES = 16, TPI_MOST_SHELVED = 8 << 20 };

/* All zeros is empty. An item is any word but 0 that tells its source all about the block. */
typedef struct tpi_shelf {
    uint32_t bytes[TPI_SHELF_PLACES];  /* what each place is kept for; the thread's own */
    uintptr_t items[TPI_SHELF_PLACES]; /* atomic */
    unsigned oldest;
} tpi_shelf;

/* From any thread. Gives 0 if the place is empty. */
static inline uintptr_t tpi_shelf_take_at(tpi_shelf *shelf, size_t place) {
    return __atomic_load_n(&shelf->items[place], __ATOMIC_SEQ_CST)
               ? __atomic_exchange_n(&shelf->items[place], 0, __ATOMIC_ACQUIRE)
               : 0;
}

/* The place that was last given to a size, and then those before it. */
static inline size_t tpi_shelf_place(const tpi_shelf *shelf, unsigned age) {
    return (shelf->oldest - 1 - age) % TPI_SHELF_PLACES;
}

/* Gives 0 if there is none of that size. */
static inline uintptr_t tpi_shelf_take(tpi_shelf *shelf, size_t bytes) {
    for (unsigned age = 0; age < TPI_SHELF_PLACES; age++) {
        size_t place = tpi_shelf_place(shelf, age);
        if (shelf->bytes[place] == bytes && TPI_LOAD(shelf->items[place]))
            return tpi_shelf_take_at(shelf, place);
    }
    return 0;
}

/* A size first earns a place, and only its next block stays: one that never recurs would only keep
 * its neighbours apart. False: the block does not stay, and nor does `*evicted` unless it is 0. */
static inline bool tpi_shelf_put(tpi_shelf *shelf, size_t bytes, uintptr_t item,
                                 uintptr_t *evicted) {
    *evicted = 0;
    if (bytes > TPI_MOST_SHELVED)
        return false;
    for (unsigned age = 0; age < TPI_SHELF_PLACES; age++) {
        size_t place = tpi_shelf_place(shelf, age);
        if (shelf->bytes[place] == bytes && !TPI_LOAD(shelf->items[place])) {
            __atomic_store_n(&shelf->items[place], item, __ATOMIC_SEQ_CST);
            return true;
        }
    }
    size_t place = shelf->oldest++ % TPI_SHELF_PLACES;
    *evicted = tpi_shelf_take_at(shelf, place);
    shelf->bytes[place] = (uint32_t)bytes;
    return false;
}

#endif
