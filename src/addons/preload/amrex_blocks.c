#include "addons/preload/amrex_blocks.h"

#include "base/compiler.h"
#include "base/hash.h"
#include "base/memory.h"
#include "tinyprof/amrex_run.h"

#include <pthread.h>

enum { MOST_ARENAS = 16, FIRST_SLOTS = 128 };

/* With any other layout, no profiler is found to have a table. */
typedef struct arena_profiler {
    bool is_on;
    pthread_mutex_t mutex;
    void *stats;
} arena_profiler;

typedef struct live_block {
    const void *address; /* NULL in an empty slot */
    void *receipt;
    size_t bytes;
} live_block;

/* Open addressing, at most half full. */
typedef struct live_blocks {
    _Alignas(TPI_CACHE_LINE) pthread_mutex_t mutex;
    live_block *slots;
    size_t size, count;
    live_block newest; /* waits here until the next call, while its slot comes into the cache */
} live_blocks;

static const void *owners[MOST_ARENAS];
static live_blocks tables[MOST_ARENAS];

static live_blocks *table_of(const void *stats) {
    for (size_t i = 0; i < MOST_ARENAS; i++)
        if (TPI_ACQUIRE(owners[i]) == stats)
            return &tables[i];
    return NULL;
}

void tpi_amrex_blocks_open(const void *stats) {
    for (size_t i = 0; i < MOST_ARENAS; i++)
        if (__atomic_compare_exchange_n(&owners[i], &(const void *){NULL}, stats, false,
                                        __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
            return;
}

static void replace_slots(live_blocks *table, live_block *slots, size_t size) {
    if (table->slots)
        tpi_pages_unmap(table->slots, table->size * sizeof *slots);
    table->slots = slots;
    table->size = size;
}

void tpi_amrex_blocks_close(const void *stats) {
    live_blocks *table = table_of(stats);
    if (!table)
        return;
    pthread_mutex_lock(&table->mutex);
    replace_slots(table, NULL, 0);
    table->count = 0;
    table->newest.address = NULL;
    pthread_mutex_unlock(&table->mutex);
    TPI_PUBLISH(owners[table - tables], NULL);
}

static size_t home_of(const void *address, size_t size) {
    return tpi_hash_word((uintptr_t)address) & (size - 1);
}

/* The address's slot, or else the empty one where it belongs. */
static live_block *slot_for(live_block *slots, size_t size, const void *address) {
    size_t at = home_of(address, size);
    while (slots[at].address && slots[at].address != address)
        at = (at + 1) & (size - 1);
    return &slots[at];
}

TPI_COLD static bool grow(live_blocks *table) {
    size_t size = table->size ? 2 * table->size : FIRST_SLOTS;
    live_block *slots = tpi_pages_map(size * sizeof *slots);
    if (!slots)
        return false;
    for (const live_block *old = table->slots; old != table->slots + table->size; old++)
        if (old->address)
            *slot_for(slots, size, old->address) = *old;
    replace_slots(table, slots, size);
    return true;
}

/* Later blocks of the same run move up, unless their search starts after the hole. */
static void erase(live_blocks *table, size_t hole) {
    live_block *slots = table->slots;
    size_t mask = table->size - 1;
    for (size_t at = (hole + 1) & mask; slots[at].address; at = (at + 1) & mask) {
        if (((at - home_of(slots[at].address, table->size)) & mask) < ((at - hole) & mask))
            continue;
        slots[hole] = slots[at];
        hole = at;
    }
    slots[hole].address = NULL;
    table->count--;
}

static void file_newest(live_blocks *table) {
    if (!table->newest.address)
        return;
    live_block *slot = slot_for(table->slots, table->size, table->newest.address);
    table->count += !slot->address;
    *slot = table->newest;
    table->newest.address = NULL;
}

static const void *stats_of(const void *profiler) {
    return (const char *)profiler + offsetof(arena_profiler, stats);
}

/* The counting may call a hook, so it is done outside the lock. */
bool tpi_amrex_block_add(const void *profiler, const void *address, size_t bytes) {
    live_blocks *table = address ? table_of(stats_of(profiler)) : NULL;
    if (!table)
        return false;
    void *receipt = tp_private_amrex()->count_alloc(stats_of(profiler), bytes);
    pthread_mutex_lock(&table->mutex);
    file_newest(table);
    bool has_room = 2 * table->count < table->size || grow(table);
    if (has_room) {
        table->newest = (live_block){address, receipt, bytes};
        __builtin_prefetch(&table->slots[home_of(address, table->size)], 1);
    }
    pthread_mutex_unlock(&table->mutex);
    if (!has_room) /* its free could not be told from another's */
        tp_private_amrex()->count_free(receipt, bytes);
    return true;
}

bool tpi_amrex_block_remove(const void *profiler, const void *address) {
    live_blocks *table = table_of(stats_of(profiler));
    live_block block = {0};
    if (!table)
        return false;
    pthread_mutex_lock(&table->mutex);
    file_newest(table);
    live_block *slot = table->count ? slot_for(table->slots, table->size, address) : NULL;
    if (slot && slot->address) {
        block = *slot;
        erase(table, (size_t)(slot - table->slots));
    }
    pthread_mutex_unlock(&table->mutex);
    if (block.address)
        tp_private_amrex()->count_free(block.receipt, block.bytes);
    return block.address;
}
