#include "core/arena/release.h"

#include "core/arena/pages.h"

#include <malloc.h>
#include <string.h>

/* The promise adds 16 MiB. Trimming leaves LEAST_WARM for the next blocks. */
enum { PROMISED = 16 << 20, LEAST_WARM = 2 << 20, PIECE = 2 << 20 };

typedef struct bound {
    size_t live, most;
    size_t most_wasted; /* in used pages; by default, so that the peak could come again */
} bound;

static bound bound_for(tp_arena *arena, size_t coming) {
    tpi_lock_take(&arena->ledger.lock);
    tpi_gauge bytes = {tpi_ledger_level(&arena->ledger), arena->ledger.posted.high};
    size_t threads = arena->ledger.batches ? arena->ledger.batches->number + 1 : 0;
    tpi_lock_drop(&arena->ledger.lock);
    size_t live = (size_t)TPI_MAX(bytes.level, 0) + coming;
    size_t peak = TPI_MAX((size_t)bytes.high, live);
    size_t threshold = TPI_LOAD(arena->option[TP_OPTION_RELEASE_THRESHOLD]);
    size_t init_size = TPI_LOAD(arena->option[TP_OPTION_INIT_SIZE]);
    size_t tracked = tpi_arena_tracked_bytes(arena);
    live -= TPI_MIN(live, tracked);
    size_t bonus = TPI_MIN(peak / 6, threshold / 2);
    if (bonus != TPI_LOAD(arena->cache_bonus))
        TPI_STORE(arena->cache_bonus, bonus);
    size_t unused = TPI_MIN(threshold, SIZE_MAX / 2) + TPI_MARGIN;
    /* Each thread may have freed a window's worth that still counts as live. */
    unused -= TPI_MIN(threads * TPI_WINDOW, (size_t)TPI_MARGIN / 2);
    if (threshold != SIZE_MAX)
        return (bound){live, live + unused, unused};
    return (bound){live, TPI_MAX(peak + peak / 10 * 3 + TPI_MARGIN, init_size),
                   peak / 5 + TPI_MARGIN / 2};
}

size_t tpi_arena_may_hold(tp_arena *arena, size_t coming) {
    return bound_for(arena, coming).most;
}

/* Now, because once the thread is idle, nobody can. */
static void drain_if_wasteful(tp_arena *arena, bound b) {
    tpi_local *local = tpi_local_find(arena);
    size_t used = local && tpi_cache_may_pin_slabs(local) ? tpi_space_used(&arena->space) : 0;
    size_t most = b.live + b.most_wasted;
    if (used > most && used - most > tpi_jemalloc_empty_bytes(arena)) {
        local->cache.is_draining = true;
        tpi_jemalloc_drop_caches(arena, local);
    }
}

static bool purge_if_over(tp_arena *arena, size_t most) {
    bool is_over = TPI_LOAD(arena->space.held) > most && tpi_space_used(&arena->space) > most;
    if (is_over) {
        tpi_clear_shelves(arena);
        tpi_jemalloc_purge(arena);
    }
    return is_over;
}

/* Where the used pages alone break the promise, as millions of 16-byte blocks do, returning each
 * freed page would only slow the program. Then as much stays warm as the rule would leave unused.
 */
static void trim_space(tp_arena *arena, bound b, bool was_over) {
    bool is_hopeless = was_over && tpi_space_used(&arena->space) > b.most + (PROMISED - TPI_MARGIN);
    tpi_space_trim(&arena->space, b.most, is_hopeless ? b.most - b.live : LEAST_WARM);
}

/* What malloc keeps cannot be seen, so only a threshold makes us ask for it back. */
static void trim_malloc(tp_arena *arena) {
    size_t threshold = TPI_LOAD(arena->option[TP_OPTION_RELEASE_THRESHOLD]);
    tpi_ledger *ledger = &arena->ledger;
    tpi_lock_take(&ledger->lock);
    int64_t live = tpi_ledger_level(ledger), fall = ledger->recent_high - live - TPI_MARGIN;
    bool due = fall > 0 && (size_t)fall > threshold;
    if (due)
        TPI_STORE(ledger->recent_high, live);
    tpi_lock_drop(&ledger->lock);
#ifdef __GLIBC__
    if (due)
        malloc_trim(0);
#endif
}

void tpi_arena_trim(tp_arena *arena) {
    bound b = bound_for(arena, 0);
    drain_if_wasteful(arena, b);
    bool was_over = purge_if_over(arena, b.most);
    /* A purge also serves the threads that have freed meanwhile, so their bound applies. */
    trim_space(arena, was_over ? bound_for(arena, 0) : b, was_over);
    if (TPI_LOAD(arena->had_malloc))
        trim_malloc(arena);
}

void tpi_arena_move_pages(tp_arena *arena, const tpi_block *from, const tpi_block *to) {
    bound b = bound_for(arena, to->bytes);
    for (size_t done = 0; done < from->bytes; done += PIECE) {
        size_t left = from->bytes - done, piece = TPI_MIN(left, (size_t)PIECE);
        memcpy((char *)to->address + done, (char *)from->address + done, piece);
        tpi_space_give(&arena->space, (char *)from->address + done, piece);
        /* What is still to be copied counts in both blocks. */
        bound now = {b.live + left - piece, b.most + left - piece, 0};
        trim_space(arena, now, purge_if_over(arena, now.most));
    }
}

void tpi_copy_and_discard(char *to, char *from, size_t bytes) {
    size_t done = 0;
    if (bytes > PROMISED) {
        done = -(uintptr_t)from % tpi_page_bytes();
        memcpy(to, from, done);
        for (; bytes - done >= PIECE; done += PIECE) {
            memcpy(to + done, from + done, PIECE);
            tpi_space_zero(from + done, PIECE);
        }
    }
    memcpy(to + done, from + done, bytes - done);
}

/* Blocks from malloc count as their size, and so do tracked ones if there are no others. */
size_t tpi_arena_resident(const tp_arena *arena, size_t live) {
    if (!TPI_LOAD(arena->external)) {
        size_t tracked = tpi_arena_tracked_bytes(arena);
        live -= TPI_MIN(live, tracked);
    }
    const tpi_user_memory *user = TPI_ACQUIRE(arena->user);
    size_t held = user ? TPI_LOAD(user->placement.spans.held) : TPI_LOAD(arena->space.held);
    return TPI_MAX(held, live);
}
