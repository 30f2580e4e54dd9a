#include "core/arena/limit.h"

#include "base/error.h"

enum { ALLOWANCE = 256 << 10 };

static int64_t limit_of(const tp_arena *arena) {
    size_t limit = TPI_LOAD(arena->option[TP_OPTION_LIMIT]);
    return (int64_t)TPI_MIN(limit, (size_t)INT64_MAX / 2);
}

static void take_back(tp_arena *arena, tpi_local *local) {
    arena->reserved -= __atomic_exchange_n(&local->allowance, 0, __ATOMIC_RELAXED);
}

static void take_all_back(tp_arena *arena) {
    for (tpi_batch *batch = arena->ledger.batches; batch; batch = batch->next)
        take_back(arena, (tpi_local *)batch);
}

static bool spend_allowance(tpi_local *local, int64_t bytes) {
    int64_t have = TPI_LOAD(local->allowance);
    return have >= bytes && __atomic_compare_exchange_n(&local->allowance, &have, have - bytes,
                                                        false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/* If a parameter gave the limit to an arena that only tracks, the settings' own check tells. */
TPI_COLD static void note_passed(tp_arena *arena, size_t limit) {
    bool is_told = tpi_arena_only_tracks(arena) && TPI_LOAD(arena->preset) >> TP_OPTION_LIMIT & 1;
    if (!__atomic_exchange_n(&arena->passed_limit, true, __ATOMIC_RELAXED) && !is_told &&
        !TPI_LOAD(tpi_arenas_quiet))
        tpi_warn("%sarena \"%.300s\" has passed its limit of %zu bytes, which cannot refuse the "
                 "blocks of another allocator",
                 tpi_rank_label((char[TPI_RANK_LABEL_BYTES]){0}), arena->name, limit);
}

bool tpi_limit_take_some(tp_arena *arena, tpi_local *local, size_t bytes, bool force) {
    int64_t limit = limit_of(arena), wanted = (int64_t)bytes;
    if (!limit || spend_allowance(local, wanted))
        return true;
    tpi_lock_take(&arena->ledger.lock);
    if (arena->reserved + wanted > limit)
        take_all_back(arena);
    int64_t room = limit - arena->reserved - wanted;
    bool granted = room >= 0 || force;
    int64_t extra = room > 0 ? TPI_MIN(room / 8, ALLOWANCE) : 0;
    if (granted)
        arena->reserved += wanted + extra;
    if (extra)
        __atomic_add_fetch(&local->allowance, extra, __ATOMIC_RELAXED);
    TPI_STORE(arena->over_limit, arena->reserved > limit);
    tpi_lock_drop(&arena->ledger.lock);
    if (force && room < 0 && !TPI_LOAD(arena->passed_limit))
        note_passed(arena, (size_t)limit);
    return granted;
}

void tpi_limit_give_some(tp_arena *arena, tpi_local *local, size_t bytes) {
    int64_t limit = limit_of(arena), given = (int64_t)bytes;
    if (!limit)
        return;
    /* Over the limit, freed bytes pay off the excess before they can be spent again. */
    if (local && !TPI_LOAD(arena->over_limit) &&
        TPI_LOAD(local->allowance) + given <= TPI_MAX(limit / 8, 2 * ALLOWANCE)) {
        __atomic_add_fetch(&local->allowance, given, __ATOMIC_RELAXED);
        return;
    }
    tpi_lock_take(&arena->ledger.lock);
    arena->reserved -= given;
    if (local)
        take_back(arena, local);
    TPI_STORE(arena->over_limit, arena->reserved > limit);
    tpi_lock_drop(&arena->ledger.lock);
}

void tpi_limit_set(tp_arena *arena, size_t limit) {
    take_all_back(arena);
    if (!limit_of(arena))
        arena->reserved = tpi_ledger_bytes(&arena->ledger, NULL).level;
    TPI_STORE(arena->option[TP_OPTION_LIMIT], limit);
    TPI_STORE(arena->over_limit, arena->reserved > limit_of(arena));
    TPI_STORE(arena->passed_limit,
              limit && tpi_ledger_bytes(&arena->ledger, NULL).high > limit_of(arena));
}

void tpi_limit_clear(tp_arena *arena) {
    take_all_back(arena);
    arena->reserved = 0;
    TPI_STORE(arena->over_limit, false);
}
