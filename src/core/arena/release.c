/* When an arena gives freed memory back to the system. By default it keeps all of it, because
 * faulting pages in again costs a hundred times as much as reusing them. */
#include "core/arena/source.h"

enum { WORTH_RELEASING = 1 << 20 };

void tpi_arena_trim(tp_arena *arena, tpi_local *local) {
    /* The posted figures only move when a batch is posted, which leaves it empty. */
    if (local && local->batch.changed)
        return;
    size_t threshold = TPI_LOAD(arena->option[TP_OPTION_RELEASE_THRESHOLD]);
    tpi_ledger *ledger = &arena->ledger;
    tpi_lock_take(&ledger->lock);
    int64_t live = ledger->book[TPI_POSTED].bytes.level;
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
    int64_t live = ledger->book[TPI_POSTED].bytes.level, kept = ledger->recent_high - live;
    tpi_lock_drop(&ledger->lock);
    size_t after = (size_t)TPI_MAX(live, 0) + bytes;
    if (kept >= WORTH_RELEASING && (size_t)kept <= bytes / 4 * 3 &&
        after > TPI_LOAD(arena->option[TP_OPTION_INIT_SIZE]))
        tpi_jemalloc_trim(arena);
}
