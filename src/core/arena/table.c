/* Linear probing, in so many shards that threads rarely meet, or even share a cache line. */
#include "core/arena/table.h"

#include "base/hash.h"
#include "base/memory.h"

typedef struct tpi_shard shard;

static size_t hash_of(const void *address) {
    return (size_t)tpi_hash_word((uintptr_t)address);
}

TPI_INLINE shard *lock_shard(tpi_block_table *table, const void *address) {
    shard *s = &table->shards[(hash_of(address) >> 56) % TPI_SHARDS];
    tpi_lock_take(&s->lock);
    return s;
}

static tpi_block *probe(const shard *s, const void *address) {
    for (size_t at = hash_of(address);; at++) {
        tpi_block *block = &s->blocks[at & (s->capacity - 1)];
        if (block->address == address || !block->address)
            return block;
    }
}

TPI_COLD static bool grow(shard *s) {
    shard larger = {.capacity = s->capacity ? 2 * s->capacity : 128};
    larger.blocks = tpi_pages_map(larger.capacity * sizeof(tpi_block));
    if (!larger.blocks)
        return false;
    for (size_t i = 0; i < s->capacity; i++)
        if (s->blocks[i].address)
            *probe(&larger, s->blocks[i].address) = s->blocks[i];
    tpi_pages_unmap(s->blocks, s->capacity * sizeof(tpi_block));
    s->blocks = larger.blocks;
    s->capacity = larger.capacity;
    return true;
}

/* NULL if there is none. */
TPI_INLINE tpi_block *entry_of(shard *s, const void *address) {
    tpi_block *entry = s->first.address == address || !s->count ? &s->first : probe(s, address);
    return address && entry->address == address ? entry : NULL;
}

/* NULL: out of memory. */
static tpi_block *add_entry(shard *s, const void *address) {
    if (!s->first.address)
        return &s->first;
    if (2 * s->count >= s->capacity && !grow(s))
        return NULL;
    s->count++;
    return probe(s, address);
}

bool tpi_table_put(tpi_block_table *table, const tpi_block *block) {
    shard *s = lock_shard(table, block->address);
    tpi_block *entry = entry_of(s, block->address);
    if (entry || (entry = add_entry(s, block->address)))
        *entry = *block;
    tpi_lock_drop(&s->lock);
    return entry != NULL;
}

/* Moves later entries back over the hole, so that no tombstones build up. */
TPI_NOINLINE static void erase(shard *s, size_t hole) {
    size_t mask = s->capacity - 1;
    for (size_t at = (hole + 1) & mask; s->blocks[at].address; at = (at + 1) & mask) {
        if (((at - hash_of(s->blocks[at].address)) & mask) >= ((at - hole) & mask)) {
            s->blocks[hole] = s->blocks[at];
            hole = at;
        }
    }
    s->blocks[hole].address = NULL;
    s->count--;
}

bool tpi_table_find(tpi_block_table *table, const void *address, tpi_block *block, bool remove) {
    shard *s = lock_shard(table, address);
    tpi_block *entry = entry_of(s, address);
    if (entry)
        *block = *entry;
    if (remove && entry == &s->first)
        entry->address = NULL;
    else if (remove && entry)
        erase(s, (size_t)(entry - s->blocks));
    tpi_lock_drop(&s->lock);
    return entry != NULL;
}

void tpi_table_drain(tpi_block_table *table, void (*visit)(void *user, const tpi_block *block),
                     void *user) {
    for (shard *s = table->shards; s < table->shards + TPI_SHARDS; s++) {
        tpi_lock_take(&s->lock);
        tpi_block first = s->first, *blocks = s->blocks;
        size_t capacity = s->capacity;
        s->first.address = s->blocks = NULL;
        s->capacity = s->count = 0;
        tpi_lock_drop(&s->lock);
        if (first.address)
            visit(user, &first);
        for (size_t i = 0; i < capacity; i++)
            if (blocks[i].address)
                visit(user, &blocks[i]);
        tpi_pages_unmap(blocks, capacity * sizeof *blocks);
    }
}
