/* A set of items that are found by a number: the lookup of the hot paths. Each item's first member
 * is its `uint32_t key`. Items are never removed. Not locked. */
#ifndef TPI_BASE_MAP_H
#define TPI_BASE_MAP_H

#include "base/compiler.h"
#include "base/memory.h"

#include <stdint.h>

typedef struct tpi_map {
    uint32_t **slots;
    uint32_t mask;
    uint32_t count;
} tpi_map;

/* What an empty slot points to: all of its words are TPI_NO_KEY. That saves the lookup a test, as
 * does the one slot that all empty maps share. */
#define TPI_NO_KEY UINT32_MAX
extern TPI_HIDDEN _Alignas(8) const uint32_t tpi_map_nothing[14];
extern TPI_HIDDEN uint32_t *tpi_map_no_slots[1];
#define TPI_MAP_INIT                                                                               \
    { tpi_map_no_slots, 0, 0 }

/* Keys are serial numbers, so the first probe uses them as they are and rarely collides. */
TPI_INLINE uint32_t tpi_map_stride(uint32_t key) {
    return (key * 0x9e3779b1U) >> 12 | 1;
}

TPI_INLINE void *tpi_map_find(const tpi_map *map, uint32_t key) {
    for (uint32_t at = key;; at += tpi_map_stride(key)) {
        /* In this order, since a signal handler's timer may grow the map in between. */
        uint32_t place = at & map->mask;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        uint32_t *item = map->slots[place];
        if (TPI_LIKELY(*item == key))
            return item;
        if (item == tpi_map_nothing)
            return NULL;
    }
}

/* Adds a zeroed item of `bytes` with a key that is not in the map yet. NULL: out of memory. */
void *tpi_map_add(tpi_map *map, tpi_pool *pool, uint32_t key, size_t bytes);

/* Each item in turn, and then NULL; `*at` starts as 0. Another thread may be adding: then an item
 * may be missed or come twice, and may have only its key yet. */
void *tpi_map_next(const tpi_map *map, uint32_t *at);

#endif
