#include "base/map.h"

uint32_t *tpi_map_no_slots[1];

static void place(tpi_map *map, uint32_t *item) {
    uint32_t at = *item;
    while (map->slots[at & map->mask])
        at += tpi_map_stride(*item);
    map->slots[at & map->mask] = item;
    map->count++;
}

static bool grow(tpi_map *map, tpi_pool *pool) {
    uint32_t slots = map->mask ? 2 * (map->mask + 1) : 8;
    tpi_map larger = {TPI_NEW(pool, uint32_t *, slots), slots - 1, 0};
    if (!larger.slots)
        return false;
    for (uint32_t i = 0; i <= map->mask; i++)
        if (map->slots[i])
            place(&larger, map->slots[i]);
    *map = larger;
    return true;
}

void *tpi_map_add(tpi_map *map, tpi_pool *pool, uint32_t key, size_t bytes) {
    if (2 * map->count >= map->mask && !grow(map, pool))
        return NULL;
    uint32_t *item = tpi_pool_alloc(pool, bytes);
    if (item) {
        *item = key;
        place(map, item);
    }
    return item;
}
