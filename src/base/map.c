#include "base/map.h"

#define TWO TPI_NO_KEY, TPI_NO_KEY
_Alignas(8) const uint32_t tpi_map_nothing[] = {TWO, TWO, TWO, TWO, TWO, TWO, TWO};
uint32_t *tpi_map_no_slots[1] = {(uint32_t *)tpi_map_nothing};

static void place(uint32_t **slots, uint32_t mask, uint32_t *item) {
    uint32_t at = *item;
    while (slots[at & mask] != tpi_map_nothing)
        at += tpi_map_stride(*item);
    TPI_PUBLISH(slots[at & mask], item);
}

static bool grow(tpi_map *map, tpi_pool *pool) {
    uint32_t mask = map->mask ? 2 * map->mask + 1 : 7, at = 0;
    uint32_t **slots = TPI_NEW(pool, uint32_t *, (size_t)mask + 1);
    if (!slots)
        return false;
    for (size_t i = 0; i <= mask; i++)
        slots[i] = tpi_map_no_slots[0];
    for (uint32_t *item; (item = tpi_map_next(map, &at));)
        place(slots, mask, item);
    TPI_PUBLISH(map->slots, slots);
    TPI_PUBLISH(map->mask, mask);
    return true;
}

void *tpi_map_add(tpi_map *map, tpi_pool *pool, uint32_t key, size_t bytes) {
    if (2 * map->count >= map->mask && !grow(map, pool))
        return NULL;
    uint32_t *item = tpi_pool_alloc(pool, bytes);
    if (item) {
        *item = key;
        place(map->slots, map->mask, item);
        map->count++;
    }
    return item;
}

void *tpi_map_next(const tpi_map *map, uint32_t *at) {
    while (*at <= TPI_ACQUIRE(map->mask)) {
        uint32_t *item = TPI_ACQUIRE(TPI_ACQUIRE(map->slots)[(*at)++]);
        if (item != tpi_map_nothing)
            return item;
    }
    return NULL;
}
