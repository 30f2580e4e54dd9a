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
    uintptr_t items[TPI_SHELF_PLACES]; /* atomic */
    /* The rest is the thread's own. */
    uint32_t bytes[TPI_SHELF_PLACES]; /* the size that each place is for */
    bool is_open[TPI_SHELF_PLACES];   /* that size has been asked for since */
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

/* Gives 0 if there is none of that size. A place for one is then opened. */
static inline uintptr_t tpi_shelf_take(tpi_shelf *shelf, size_t bytes) {
    bool *shut = NULL;
    for (unsigned age = 0; age < TPI_SHELF_PLACES; age++) {
        size_t place = tpi_shelf_place(shelf, age);
        if (shelf->bytes[place] != bytes)
            continue;
        if (TPI_LOAD(shelf->items[place]))
            return tpi_shelf_take_at(shelf, place);
        if (!shut && !shelf->is_open[place])
            shut = &shelf->is_open[place];
    }
    if (shut)
        *shut = true;
    return 0;
}

/* A block stays only if its size was lately freed and then asked for: any other would only keep its
 * neighbours apart. False: it does not stay, and nor does `*evicted` unless that is 0. */
static inline bool tpi_shelf_put(tpi_shelf *shelf, size_t bytes, uintptr_t item,
                                 uintptr_t *evicted) {
    *evicted = 0;
    if (bytes > TPI_MOST_SHELVED)
        return false;
    for (unsigned age = 0; age < TPI_SHELF_PLACES; age++) {
        size_t place = tpi_shelf_place(shelf, age);
        if (shelf->bytes[place] == bytes && shelf->is_open[place] &&
            !TPI_LOAD(shelf->items[place])) {
            __atomic_store_n(&shelf->items[place], item, __ATOMIC_SEQ_CST);
            return true;
        }
    }
    size_t place = shelf->oldest++ % TPI_SHELF_PLACES;
    *evicted = tpi_shelf_take_at(shelf, place);
    shelf->bytes[place] = (uint32_t)bytes;
    shelf->is_open[place] = false;
    return false;
}

#endif
