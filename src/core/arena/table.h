/* The side table: what is known of each block that has no header. Safe from any thread. */
#ifndef TPI_ARENA_TABLE_H
#define TPI_ARENA_TABLE_H

#include "base/lock.h"

#include <stddef.h>
#include <stdint.h>

typedef struct tpi_block {
    void *address;
    size_t bytes;
    void *token;   /* the source's own */
    uint32_t site; /* the path's number */
    uint8_t source;
    uint8_t alignment_log2;
} tpi_block;

enum { TPI_SHARDS = 128 };

/* All zeros is empty. */
typedef struct tpi_block_table {
    struct tpi_shard {
        _Alignas(TPI_CACHE_LINE) tpi_lock lock;
        tpi_block first; /* beside the lock, since most shards never have another */
        tpi_block *blocks;
        size_t capacity, count; /* of `blocks` */
    } shards[TPI_SHARDS];
} tpi_block_table;

/* Overwrites an entry with the same address. False: out of memory. */
bool tpi_table_put(tpi_block_table *table, const tpi_block *block);
bool tpi_table_find(tpi_block_table *table, const void *address, tpi_block *block, bool remove);
/* Empties the table, and hands each block to `visit` with no lock held. */
void tpi_table_drain(tpi_block_table *table, void (*visit)(void *user, const tpi_block *block),
                     void *user);

#endif
