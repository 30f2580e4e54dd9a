#include "core/arena/release.h"

#include "core/arena/source.h"

enum { WORTH_RELEASING = 1 << 20, MARGIN = 12 << 20 };

size_t tpi_arena_may_hold(tp_arena *arena, size_t coming) {
    tpi_lock_take(&arena->ledger.lock);
    tpi_gauge bytes = arena->ledger.posted;
    tpi_lock_drop(&arena->ledger.lock);
    size_t live = (size_t)TPI_MAX(bytes.level, 0) + coming;
    size_t threshold = TPI_LOAD(arena->option[TP_OPTION_RELEASE_THRESHOLD]);
    if (threshold != SIZE_MAX)
        return live - TPI_MIN(live, TPI_LOAD(arena->tracked_bytes)) +
               TPI_MIN(threshold, SIZE_MAX / 2) + MARGIN;
    size_t peak = TPI_MAX((size_t)bytes.high, live);
    return TPI_MAX(peak + peak / 10 * 3 + MARGIN, TPI_LOAD(arena->option[TP_OPTION_INIT_SIZE]));
}

void tpi_arena_trim(tp_arena *arena, tpi_local *local) {
    /* The posted figures only move when a batch is posted, which leaves it empty. */
    if (local && local->batch.changed)
        return;
    size_t threshold = TPI_LOAD(arena->option[TP_OPTION_RELEASE_THRESHOLD]);
    tpi_ledger *ledger = &arena->ledger;
    tpi_lock_take(&ledger->lock);
    int64_t live = ledger->posted.level;
    bool due = ledger->recent_high > live && (size_t)(ledger->recent_high - live) > threshold;
    if (due)
        TPI_STORE(ledger->recent_high, live);
    tpi_lock_drop(&ledger->lock);
    if (!due)
        return;
    if (local)
        tpi_jemalloc_drop_caches(arena, local);
    tpi_jemalloc_trim(arena);
    if (arena->user)
        tpi_user_trim(arena->user);
}

/* Without this, blocks of 1, 2, 4 ... 64 MiB in turn would leave 127 MiB resident instead of 64.
 * It happens only as the high rises, so it at most doubles the faults that growth costs anyway. */
void tpi_arena_make_way(tp_arena *arena, size_t bytes) {
    if (bytes < WORTH_RELEASING)
        return;
    tpi_ledger *ledger = &arena->ledger;
    tpi_lock_take(&ledger->lock);
    int64_t live = ledger->posted.level, kept = ledger->recent_high - live;
    tpi_lock_drop(&ledger->lock);
    size_t after = (size_t)TPI_MAX(live, 0) + bytes;
    if (kept >= WORTH_RELEASING && (size_t)kept <= bytes / 4 * 3 &&
        after > TPI_LOAD(arena->option[TP_OPTION_INIT_SIZE]))
        tpi_jemalloc_trim(arena);
}

/* A signal handler cannot ask jemalloc, so, since pages are kept, it takes the recent high. Blocks
 * from malloc count as their size, and so do tracked ones if there are no others. */
size_t tpi_arena_resident(const tp_arena *arena, size_t live, bool urgent) {
    if (!TPI_LOAD(arena->external)) {
        size_t tracked = TPI_LOAD(arena->tracked_bytes);
        if (urgent && TPI_LOAD(arena->jemalloc))
            live = TPI_MAX(live, (size_t)TPI_LOAD(arena->ledger.recent_high));
        live -= TPI_MIN(live, tracked);
    }
    const tpi_user_memory *user = TPI_ACQUIRE(arena->user);
    size_t held = user ? TPI_LOAD(user->held) : urgent ? 0 : tpi_jemalloc_resident(arena);
    return TPI_MAX(held, live);
}
