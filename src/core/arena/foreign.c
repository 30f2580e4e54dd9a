#include "core/arena/foreign.h"

#include "base/clock.h"
#include "core/arena/arena.h"

static struct {
    size_t total, free, in_pools;
    int ranks;
} device; /* atomic */

void tpi_foreign_open(tp_arena *arena, tpi_pool_place place) {
    TPI_STORE(arena->foreign.on_host, place == TPI_ON_HOST);
    TPI_STORE(arena->foreign.on_device, place == TPI_ON_DEVICE);
    TPI_STORE(arena->foreign.is_closed, false);
}

void tpi_foreign_close(tp_arena *arena) {
    TPI_STORE(arena->foreign.held, 0);
    TPI_STORE(arena->foreign.is_closed, true);
}

void tpi_foreign_holds(tp_arena *arena, size_t bytes) {
    tpi_foreign *pool = &arena->foreign;
    TPI_STORE(pool->held, bytes);
    TPI_STORE(pool->most_held, TPI_MAX(TPI_LOAD(pool->most_held), bytes));
}

void tpi_reservation_begin(tp_arena *arena, const char *timer, size_t bytes) {
    tpi_foreign *pool = &arena->foreign;
    TPI_STORE(arena->reservation, TPI_MAX(TPI_LOAD(arena->reservation), bytes));
    TPI_STORE(pool->reserver, timer);
    TPI_STORE(pool->reserved_at, tpi_clock_now());
    __atomic_add_fetch(&pool->reservations, 1, __ATOMIC_RELEASE);
}

void tpi_reservation_end(tp_arena *arena) {
    tpi_foreign *pool = &arena->foreign;
    TPI_BUMP(pool->reserved_ticks, tpi_clock_now() - TPI_LOAD(pool->reserved_at));
}

void tpi_device_memory_is(size_t total, size_t free, size_t in_pools, int ranks) {
    TPI_STORE(device.free, free);
    TPI_STORE(device.in_pools, in_pools);
    TPI_STORE(device.ranks, ranks);
    TPI_PUBLISH(device.total, total);
}

void tpi_foreign_restart(tp_arena *arena) {
    tpi_foreign *pool = &arena->foreign;
    TPI_STORE(pool->most_held, TPI_LOAD(pool->held));
    TPI_STORE(pool->reservations, 0);
    TPI_STORE(pool->reserved_ticks, 0);
    if (TPI_LOAD(pool->is_closed) || !TPI_LOAD(arena->alive))
        TPI_STORE(arena->reservation, 0);
}

static void add_reserver(const tpi_capture *capture, const tpi_foreign *pool,
                         tpi_arena_figures *out) {
    uint64_t count = TPI_ACQUIRE(pool->reservations);
    if (!count || !out->flat)
        return;
    double bytes = (double)out->reserved_bytes;
    double part =
        (double)TPI_LOAD(pool->reserved_ticks) / (double)TPI_MAX(capture->now - capture->start, 1);
    out->flat[out->flat_count++] = (tpi_named_usage){
        TPI_LOAD(pool->reserver),
        {count, count, tpi_spread_of(0, capture->rank), tpi_spread_of(bytes, capture->rank),
         .avg_bytes = tpi_spread_of(bytes * TPI_MIN(part, 1), capture->rank)}};
}

void tpi_foreign_capture(const tpi_capture *capture, const tp_arena *arena,
                         tpi_arena_figures *out) {
    const tpi_foreign *pool = &arena->foreign;
    out->on_host = TPI_LOAD(pool->on_host);
    out->on_device = TPI_LOAD(pool->on_device);
    add_reserver(capture, pool, out);
    double most = (double)TPI_LOAD(pool->most_held);
    if (most == 0)
        return;
    double held = TPI_MAX((double)TPI_LOAD(pool->held), out->usage.live_bytes.max);
    out->resident_bytes = tpi_spread_of(held, capture->rank);
    out->peak_resident_bytes =
        tpi_spread_of(TPI_MAX(most, out->usage.peak_bytes.max), capture->rank);
}

/* A device that cannot tell what is free says that all is. Managed memory may lie on the host. */
void tpi_device_memory_capture(const tpi_capture *capture) {
    tpi_device_memory *gpu = &capture->profile->device_memory;
    double total = (double)TPI_ACQUIRE(device.total), free = (double)TPI_LOAD(device.free);
    if (total == 0)
        return;
    gpu->total_bytes = tpi_spread_of(total, capture->rank);
    gpu->ranks = (uint64_t)TPI_MAX(TPI_LOAD(device.ranks), 1);
    if (free >= total)
        return;
    double outside = total - free - (double)TPI_LOAD(device.in_pools);
    gpu->free_bytes = tpi_spread_of(free, capture->rank);
    gpu->outside_arenas_bytes = tpi_spread_of(TPI_MAX(outside, 0), capture->rank);
}
