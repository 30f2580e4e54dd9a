/* Chunks of supplied memory, and the blocks and holes in them. It decides nothing, calls no
 * callback and takes no lock. All records lie outside the chunks. */
#ifndef TPI_ARENA_SPANS_H
#define TPI_ARENA_SPANS_H

#include "base/callout.h"
#include "base/memory.h"

enum { TPI_GRAIN = 256, TPI_MOST_ASIDE = 8 };

/* What a chunk is used for. The holes of each use are kept apart. */
typedef enum tpi_use {
    TPI_USE_TINY,
    TPI_USE_MEDIUM,
    TPI_USE_LARGE,
    TPI_USE_RESERVED, /* init_size: for blocks of any size, and so even while it is idle */
    TPI_USE_IDLE,
    TPI_USES
} tpi_use;

typedef struct tpi_user_chunk {
    void *address;
    size_t bytes;
    tpi_use use;
    struct tpi_span *first;
    struct tpi_user_chunk *older, *newer; /* in the ring of busy or of idle chunks */
} tpi_user_chunk;

/* A stretch of one chunk, either a block or a hole. Neighbouring holes are always joined. */
typedef struct tpi_span {
    uintptr_t start;
    size_t bytes;
    bool is_hole;
    uint32_t priority;
    tpi_user_chunk *chunk;
    struct tpi_span *before, *after;
    union {
        struct tpi_span *child[2]; /* a hole's, in its tree */
        struct {                   /* a block's, while the zero or copy callback fills it */
            struct tpi_span *next;
            const tpi_mark *call;
            uintptr_t thread;
        } filling;
        size_t shelved_bytes; /* a block's, as they were asked for, while it is on a shelf */
    };
} tpi_span;

enum { TPI_HOLE_WORDS = 4, TPI_HOLE_BINS = 64 * TPI_HOLE_WORDS };

typedef struct tpi_holes {
    uint64_t filled[TPI_HOLE_WORDS]; /* a bit for each bin that is not empty */
    size_t count;
    tpi_span *bins[TPI_HOLE_BINS];
} tpi_holes;

typedef struct tpi_spans {
    tpi_holes holes[TPI_USES];
    tpi_span *aside[TPI_MOST_ASIDE];
    size_t aside_count;
    tpi_user_chunk busy, idle; /* heads of rings; `idle.newer` has been idle the longest */
    size_t held, idle_bytes;   /* of chunks; `held` may be read with TPI_LOAD and no lock */
    size_t most_held;          /* in this run; atomic */
    union tpi_span_record *spare;
    size_t spare_count;
    tpi_pool pool;
} tpi_spans;

void tpi_spans_init(tpi_spans *spans);
/* Gets the records for one add and one cut, which then cannot fail. False: out of memory. */
bool tpi_spans_stock(tpi_spans *spans);

/* The smallest hole of that use that fits, or NULL. Unless `thorough`, it may pass over holes that
 * fit only because of where they start. `bytes` is a multiple of the grain. */
tpi_span *tpi_spans_find(const tpi_spans *spans, tpi_use use, size_t bytes, size_t alignment,
                         bool thorough);
bool tpi_span_fits(const tpi_span *hole, size_t bytes, size_t alignment);
/* Gives the block. A chunk that was TPI_USE_IDLE gets `use`. */
tpi_span *tpi_spans_cut(tpi_spans *spans, tpi_span *hole, size_t bytes, size_t alignment,
                        tpi_use use);
/* False if the hole after it is too small. */
bool tpi_spans_resize(tpi_spans *spans, tpi_span *block, size_t bytes);
void tpi_spans_free(tpi_spans *spans, tpi_span *block);
void tpi_spans_free_all(tpi_spans *spans);

/* The shortcut for steady reuse: a few freed blocks stay blocks, for a request of the same size.
 * Settling frees them, and must come before any look at the holes or the idle chunks. */
void tpi_spans_settle(tpi_spans *spans);

static inline void tpi_spans_set_aside(tpi_spans *spans, tpi_span *block) {
    if (spans->aside_count == TPI_MOST_ASIDE)
        tpi_spans_settle(spans);
    spans->aside[spans->aside_count++] = block;
}

static inline tpi_span *tpi_spans_reuse(tpi_spans *spans, size_t bytes, size_t alignment) {
    for (size_t i = spans->aside_count; i--;) {
        tpi_span *block = spans->aside[i];
        if (block->bytes == bytes && !(block->start & (alignment - 1))) {
            spans->aside[i] = spans->aside[--spans->aside_count];
            return block;
        }
    }
    return NULL;
}

/* Adds an idle chunk, and gives its one hole. */
tpi_span *tpi_spans_add(tpi_spans *spans, void *address, size_t bytes);
/* Forgets a chunk that is idle. */
void tpi_spans_remove(tpi_spans *spans, tpi_user_chunk *chunk);

#endif
