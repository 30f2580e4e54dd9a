#include "core/arena/arena.h"

#include "core/hooks/detour.h"

tp_arena *tpi_arenas;
tpi_lock tpi_registry_lock = TPI_LOCK_INIT(TPI_LOCK_ARENAS);
bool tpi_arenas_use_malloc, tpi_arenas_check_frees, tpi_arenas_quiet;
tpi_local tpi_no_local = {.gate = TPI_GATE_SHUT};
TPI_THREAD_LOCAL struct tpi_locals tpi_locals = {.latest = &tpi_no_local};

size_t tpi_arena_tracked_bytes(const tp_arena *arena) {
    if (!TPI_LOAD(arena->had_tracked))
        return 0;
    size_t bytes = TPI_LOAD(arena->tracked_bytes);
    for (const tpi_batch *batch = TPI_ACQUIRE(arena->ledger.batches); batch; batch = batch->next)
        bytes += TPI_LOAD(((const tpi_local *)batch)->tracked_bytes);
    return (size_t)TPI_MAX((ptrdiff_t)bytes, 0); /* it may have seen only a block's end */
}

/* Both sides exchange, so a thread that opens its gate after this sees what was changed before. */
void tpi_arena_shut_gates(tp_arena *arena) {
    for (tpi_batch *batch = TPI_ACQUIRE(arena->ledger.batches); batch; batch = batch->next)
        (void)__atomic_exchange_n(&((tpi_local *)batch)->gate, TPI_GATE_SHUT, __ATOMIC_SEQ_CST);
}

static bool may_open_gates(const tp_arena *arena) {
    return TPI_LOAD(arena->small_below) && TPI_LOAD(arena->had_headers) &&
           !TPI_LOAD(arena->option[TP_OPTION_LIMIT]) &&
           !(TPI_LOAD(tpi_detours) & TPI_DETOUR_MEMORY_HOOKS);
}

void tpi_local_open_gate(tp_arena *arena, tpi_local *local) {
    if (!may_open_gates(arena))
        return;
    local->secret = arena->secret;
    (void)__atomic_exchange_n(&local->gate, (uintptr_t)arena, __ATOMIC_SEQ_CST);
    if (!may_open_gates(arena))
        TPI_STORE(local->gate, TPI_GATE_SHUT);
}
