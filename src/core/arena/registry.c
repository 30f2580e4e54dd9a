/* Creating, resetting and destroying arenas. */
#include "base/clock.h"
#include "base/error.h"
#include "base/fork.h"
#include "base/sized.h"
#include "core/arena/arenas.h"
#include "core/arena/limit.h"
#include "core/arena/pages.h"
#include "core/arena/release.h"
#include "core/arena/source_user.h"
#include "core/hooks/hooks.h"

#include <pthread.h>
#include <string.h>

#define DEFAULT_NAME "default"

static tpi_pool pool;
static tpi_index by_name;
static tp_arena **end_of_list = &tpi_arenas;
static size_t count;
static tp_arena *default_arena;

static void for_each_outer_lock(void (*action)(tpi_lock *)) {
    for (tp_arena *arena = tpi_arenas; arena; arena = arena->next)
        if (arena->spare_user)
            action(&arena->spare_user->lock);
    for (tp_arena *arena = tpi_arenas; arena; arena = arena->next)
        action(&arena->ledger.lock);
}

/* The list of batches stays as it is only while the outer ones are held. */
static void for_each_inner_lock(void (*action)(tpi_lock *)) {
    for (tp_arena *arena = tpi_arenas; arena; arena = arena->next)
        for (tpi_batch *batch = arena->ledger.batches; batch; batch = batch->next)
            action(&batch->lock);
    for (tp_arena *arena = tpi_arenas; arena; arena = arena->next)
        for (size_t i = 0; i < TPI_SHARDS; i++)
            action(&arena->table.shards[i].lock);
    for (tp_arena *arena = tpi_arenas; arena; arena = arena->next)
        action(&arena->space.lock);
}

static void before_fork(void) {
    for_each_outer_lock(tpi_lock_take);
    for_each_inner_lock(tpi_lock_take);
}

static void after_fork(bool in_child) {
    for_each_inner_lock(tpi_lock_drop);
    for_each_outer_lock(tpi_lock_drop);
    for (tp_arena *arena = tpi_arenas; in_child && arena; arena = arena->next)
        if (arena->user)
            arena->user->gate = (tpi_gate){0};
}

static void shut_all_gates(void) {
    for (tp_arena *arena = TPI_ACQUIRE(tpi_arenas); arena; arena = TPI_ACQUIRE(arena->next))
        tpi_arena_shut_gates(arena);
}

static void set_up(void) {
    tpi_clock_init();
    tpi_class_table_fill();
    tpi_hooks_announce_memory(shut_all_gates);
    tpi_hold_at_fork(TPI_LOCK_ARENAS, &tpi_registry_lock, before_fork, after_fork);
}

static void change_secret(tp_arena *arena) {
    static uint64_t serial;
    uint64_t fresh = __atomic_add_fetch(&serial, 1, __ATOMIC_RELAXED);
    TPI_STORE(arena->secret, tpi_hash_word(tpi_hash_word(fresh ^ (uintptr_t)&serial)));
}

static tp_arena *find_or_add(const char *name) {
    size_t known = tpi_index_find(&by_name, 0, name);
    if (known != TPI_NONE)
        return (tp_arena *)known;
    tp_arena *arena = tpi_pool_lines(&pool, sizeof *arena);
    if (!arena || !(arena->name = tpi_pool_string(&pool, name)) ||
        tpi_index_add(&by_name, 0, arena->name, (uintptr_t)arena) == TPI_NONE)
        return NULL;
    arena->number = count++;
    change_secret(arena);
    tpi_ledger_init(&arena->ledger);
    arena->space.lock = (tpi_lock)TPI_LOCK_INIT(TPI_LOCK_SPACE);
    for (size_t i = 0; i < TPI_SHARDS; i++)
        arena->table.shards[i].lock = (tpi_lock)TPI_LOCK_INIT(TPI_LOCK_BLOCK_TABLE);
    TPI_PUBLISH(*end_of_list, arena);
    end_of_list = &arena->next;
    return arena;
}

static bool revive(tp_arena *arena, const tp_memory *memory) {
    if (memory) {
        if (!arena->spare_user && !(arena->spare_user = tpi_user_new(&pool)))
            return false;
        arena->spare_user->callbacks = *memory;
        TPI_STORE(arena->external, true);
        TPI_STORE(arena->allocates, false);
    }
    TPI_PUBLISH(arena->user, memory ? arena->spare_user : NULL);
    TPI_STORE(arena->alive, true);
    return true;
}

/* For a shared one, a live arena of that name is given instead of refused. */
typedef enum arena_kind { ORDINARY, SHARED, FOREIGN } arena_kind;

static tp_arena *create(const char *name, const tp_memory *memory, arena_kind kind) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!name || !*name || strnlen(name, TPI_MAX_NAME_BYTES + 1) > TPI_MAX_NAME_BYTES) {
        tpi_set_error("an arena needs a name of 1 to %d bytes", TPI_MAX_NAME_BYTES);
        return NULL;
    }
    pthread_once(&once, set_up);
    tpi_lock_take(&tpi_registry_lock);
    tp_arena *arena = find_or_add(name);
    bool taken = arena && TPI_LOAD(arena->alive);
    bool created = arena && !taken && revive(arena, memory);
    if (created) {
        if ((arena->is_foreign = kind == FOREIGN) && !TPI_LOAD(arena->allocates))
            TPI_STORE(arena->external, true);
        tpi_arena_configure(arena);
    }
    tpi_lock_drop(&tpi_registry_lock);
    if (created)
        tpi_arena_reserve(arena);
    if (created || (taken && kind == SHARED))
        return arena;
    tpi_set_error(taken ? "arena \"%s\" already exists" : "out of memory for arena \"%s\"", name);
    return NULL;
}

tp_arena *tp_arena_create(const char *name) {
    return create(name, NULL, ORDINARY);
}

tp_arena *tpi_arena_create_foreign(const char *name) {
    return create(name, NULL, FOREIGN);
}

tp_arena *tp_arena_create_over(const char *name, const tp_memory *memory) {
    tp_memory own;
    if (!tpi_sized_read(&own, sizeof own, memory, TPI_BYTES_THROUGH(tp_memory, copy)) ||
        !own.acquire || !own.release) {
        tpi_set_error("arena \"%s\" needs a tp_memory that starts as TP_MEMORY_INIT, with "
                      "acquire and release",
                      name);
        return NULL;
    }
    return create(name, &own, ORDINARY);
}

tp_arena *tp_arena_default(void) {
    tp_arena *arena = TPI_ACQUIRE(default_arena);
    if (TPI_UNLIKELY(!arena) && (arena = create(DEFAULT_NAME, NULL, SHARED)))
        TPI_PUBLISH(default_arena, arena);
    return arena;
}

static void free_everything(tp_arena *arena, bool destroy) {
    tpi_blocks_drop_listed(arena);
    tpi_lock_take(&arena->ledger.lock);
    tpi_ledger_free_all(&arena->ledger);
    tpi_limit_clear(arena);
    for (tpi_batch *batch = arena->ledger.batches; batch; batch = batch->next)
        tpi_jemalloc_drop_caches(arena, (tpi_local *)batch);
    tpi_clear_shelves(arena);
    tpi_jemalloc_reset(arena, destroy);
    (destroy ? tpi_space_unmap : tpi_space_reset)(&arena->space);
    change_secret(arena);
    TPI_STORE(arena->had_headers, false);
    tpi_arena_shut_gates(arena);
    TPI_STORE(arena->had_malloc, false);
    if (destroy)
        TPI_STORE(arena->ledger.recent_high, 0);
    tpi_lock_drop(&arena->ledger.lock);
}

void tp_arena_reset(tp_arena *arena) {
    if (!arena || !TPI_LOAD(arena->alive))
        return;
    free_everything(arena, false);
    if (arena->user)
        tpi_user_reset(arena, false);
    else
        tpi_arena_trim(arena);
}

void tp_arena_destroy(tp_arena *arena) {
    if (!arena || !TPI_LOAD(arena->alive) || tpi_was_interrupted())
        return;
    free_everything(arena, true);
    if (arena->user)
        tpi_user_reset(arena, true);
    tpi_lock_take(&tpi_registry_lock);
    TPI_STORE(arena->alive, arena == TPI_LOAD(default_arena));
    tpi_arena_update_fast_path(arena);
    tpi_lock_drop(&tpi_registry_lock);
}
