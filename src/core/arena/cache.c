#include "core/arena/cache.h"

enum {
    BUDGET = 10 << 20,
    LEAST_SHARE = 8 << 10, /* even when idle threads have the whole budget */
    BIN_BYTES = 128 << 10,
    BIN_BLOCKS = 64,
    MISSES_TO_ADMIT = 32,
    REFUSALS_TO_START_AFRESH = 16384
};

/* No thread gets more than it leaves, so later ones still find some. */
static bool grant(tp_arena *arena, tpi_local *local, size_t bytes) {
    size_t share = local->cache_share + bytes;
    size_t budget = BUDGET + TPI_LOAD(arena->cache_bonus);
    if (share > LEAST_SHARE && TPI_LOAD(arena->cache_shares) + bytes + share > budget) {
        local->cache_refusals++;
        return false;
    }
    __atomic_add_fetch(&arena->cache_shares, bytes, __ATOMIC_RELAXED);
    local->cache_share = share;
    return true;
}

bool tpi_cache_widen(tp_arena *arena, tpi_local *local, size_t size_class) {
    tpi_bin *bin = &local->bins[size_class];
    size_t bytes = tpi_class_bytes(size_class);
    if (!grant(arena, local, bytes))
        return false;
    bin->room++;
    size_t wider = ++bin->capacity + 1U;
    bin->is_widest = wider > BIN_BLOCKS || (wider > 2 && wider * bytes > BIN_BYTES);
    return true;
}

/* jemalloc caches two slabs' worth of a class, but 20 to 200 blocks. */
static size_t most_in_jemallocs_cache(size_t bytes) {
    size_t slab = bytes / (bytes & -bytes) * tpi_page_bytes();
    return TPI_MIN(TPI_MAX(2 * slab, 20 * bytes), 200 * bytes);
}

bool tpi_cache_admit(tp_arena *arena, tpi_local *local, size_t size_class) {
    tpi_bin *bin = &local->bins[size_class];
    if (bin->misses < MISSES_TO_ADMIT)
        bin->misses++;
    else
        bin->admitted = grant(arena, local, most_in_jemallocs_cache(tpi_class_bytes(size_class)));
    return bin->admitted;
}

bool tpi_cache_is_stale(const tpi_local *local) {
    return local->cache_refusals >= REFUSALS_TO_START_AFRESH;
}

void tpi_cache_forfeit(tp_arena *arena, tpi_local *local) {
    __atomic_sub_fetch(&arena->cache_shares, local->cache_share, __ATOMIC_RELAXED);
    local->cache_share = local->cache_refusals = 0;
    for (size_t size_class = 0; size_class < TPI_CLASSES; size_class++)
        local->bins[size_class] = (tpi_bin){0};
}
