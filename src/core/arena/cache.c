#include "core/arena/cache.h"

enum {
    BUDGET = 10 << 20,
    LEAST_SHARE = 8 << 10, /* even when idle threads have the whole budget */
    BIN_BYTES = 128 << 10,
    BIN_BLOCKS = 64,
    MISSES_TO_ADMIT = 255
};

static size_t budget(const tp_arena *arena) {
    return BUDGET + TPI_LOAD(arena->cache_bonus);
}

/* The classes just above the slabs' have no second cache behind the bin, so it is deeper. */
static size_t most_blocks(size_t bytes) {
    size_t least = bytes > TPI_MAX_SLAB_BLOCK && bytes <= 32 << 10 ? 24 : 2;
    return TPI_MIN(TPI_MAX(BIN_BYTES / bytes, least), (size_t)BIN_BLOCKS);
}

/* No thread gets more than it leaves, so later ones still find some. */
static bool grant(tp_arena *arena, tpi_local *local, size_t bytes) {
    if (local->cache.is_draining)
        return false;
    size_t share = local->cache.share + bytes;
    if (share > LEAST_SHARE && TPI_LOAD(arena->cache_shares) + bytes + share > budget(arena)) {
        local->cache.refusals++;
        return false;
    }
    __atomic_add_fetch(&arena->cache_shares, bytes, __ATOMIC_RELAXED);
    local->cache.share = share;
    return true;
}

bool tpi_cache_widen(tp_arena *arena, tpi_local *local, size_t size_class) {
    tpi_demand *demand = &local->cache.classes[size_class];
    size_t bytes = tpi_class_bytes(size_class);
    if (!demand->is_wanted || !grant(arena, local, bytes))
        return false;
    local->bins.room[size_class]++;
    demand->is_widest = ++demand->capacity == most_blocks(bytes);
    return true;
}

/* jemalloc caches two slabs' worth of a class, but 20 to 200 blocks. */
static size_t most_in_jemallocs_cache(size_t bytes) {
    size_t slab = bytes / (bytes & -bytes) * tpi_page_bytes();
    return TPI_MIN(TPI_MAX(2 * slab, 20 * bytes), 200 * bytes);
}

/* A bin saves more for each byte, so half of the budget is for bins alone. */
bool tpi_cache_admit(tp_arena *arena, tpi_local *local, size_t size_class) {
    tpi_demand *demand = &local->cache.classes[size_class];
    if (!demand->is_wanted || ++demand->misses < MISSES_TO_ADMIT)
        return false;
    size_t bytes = most_in_jemallocs_cache(tpi_class_bytes(size_class));
    demand->misses = 0;
    demand->admitted =
        TPI_LOAD(arena->cache_shares) + bytes <= budget(arena) / 2 && grant(arena, local, bytes);
    return demand->admitted;
}

void tpi_cache_forfeit(tp_arena *arena, tpi_local *local) {
    __atomic_sub_fetch(&arena->cache_shares, local->cache.share, __ATOMIC_RELAXED);
    local->cache = (tpi_cache){.is_draining = local->cache.is_draining};
    local->bins = (tpi_bins){0};
}
