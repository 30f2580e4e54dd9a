/* Giving each thread its part of an arena, and taking it back when the thread ends. */
#include "core/arena/pages.h"
#include "core/arena/release.h"
#include "core/arena/source.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_key_t exit_key;
static bool have_exit_key;

static void hand_back(tpi_local *local) {
    tp_arena *arena = local->arena;
    tpi_lock_take(&arena->ledger.lock);
    tpi_ledger_post(&arena->ledger, &local->batch);
    tpi_jemalloc_drop_caches(arena, local);
    tpi_clear_shelf(arena, local);
    local->next_free = arena->free_locals;
    arena->free_locals = local;
    tpi_lock_drop(&arena->ledger.lock);
    if (TPI_LOAD(arena->space.held))
        tpi_arena_settle(arena, NULL);
}

static void end_thread(void *unused) {
    (void)unused;
    struct tpi_locals locals = tpi_locals;
    tpi_locals = (struct tpi_locals){.latest = &tpi_no_local};
    for (size_t i = 0; i < locals.count; i++)
        if (locals.by_arena[i])
            hand_back(locals.by_arena[i]);
    free(locals.by_arena);
}

static void create_key(void) {
    have_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
}

static bool make_room(size_t number) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    size_t count = 2 * number + 8;
    tpi_local **larger = tpi_realloc(tpi_locals.by_arena, count * sizeof *larger);
    if (!larger)
        return false;
    memset(larger + tpi_locals.count, 0, (count - tpi_locals.count) * sizeof *larger);
    tpi_locals = (struct tpi_locals){tpi_locals.latest, larger, count};
    if (have_exit_key)
        pthread_setspecific(exit_key, larger);
    return true;
}

static tpi_local *take_record(tp_arena *arena) {
    tpi_local *local = arena->free_locals;
    if (local) {
        arena->free_locals = local->next_free;
    } else if ((local = tpi_pool_lines(&arena->ledger.pool, sizeof *local))) {
        local->arena = arena;
        local->gate = TPI_GATE_SHUT;
        tpi_ledger_add_batch(&arena->ledger, &local->batch);
    }
    return local;
}

tpi_local *tpi_local_add(tp_arena *arena) {
    if (arena->number >= tpi_locals.count && !make_room(arena->number))
        return NULL;
    tpi_lock_take(&arena->ledger.lock);
    tpi_local *local = take_record(arena);
    tpi_lock_drop(&arena->ledger.lock);
    return tpi_locals.by_arena[arena->number] = local;
}
