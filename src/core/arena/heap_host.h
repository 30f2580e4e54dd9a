/* What the core and libtinyprof-heap know of each other. The add-on takes the calls of malloc, and
 * tells the core of the few that count. The core keeps the accounts. */
#ifndef TPI_ARENA_HEAP_HOST_H
#define TPI_ARENA_HEAP_HOST_H

#include "core/arena/heap_pace.h"
#include "core/arena/table.h"

enum { TPI_HEAP_DEPTH = 16, TPI_HEAP_FLAGS = 1 << 18 };

/* An address's place among the host's `flags`. A page's worth share a cache line. */
TPI_INLINE size_t tpi_heap_flag_of(const void *address) {
    return (uintptr_t)address >> 6 & (TPI_HEAP_FLAGS - 1);
}

typedef struct tpi_heap_host {
    /* The core counts its blocks here, so that a free which finds 0 need not ask. */
    uint8_t *flags;
    /* The return addresses from `caller` out. Gives how many; 0 if the caller is one of ours. */
    size_t (*trace)(const void *caller, const void *stack[TPI_HEAP_DEPTH]);
} tpi_heap_host;

/* All of them leave errno and the floating-point flags alone. */
typedef struct tpi_heap_calls {
    /* Before the others. `host` must last. False: it has one already, or no memory. */
    bool (*attach)(const tpi_heap_host *host);
    /* A new block: a large one, or one that took the thread's `pace` below 0. */
    void (*note)(tpi_heap_pace *pace, void *address, size_t bytes, const void *caller);
    /* Before a block is freed, since its address may then go to another thread. */
    void (*forget)(void *address);
    /* The same in two steps, around a realloc that may fail. False: the block is not counted. */
    bool (*lift)(void *address, tpi_block *block);
    void (*drop)(const tpi_block *block, bool is_freed);
    void (*refused)(size_t bytes);
} tpi_heap_calls;

#endif
