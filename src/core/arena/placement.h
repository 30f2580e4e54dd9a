/* Where a block of supplied memory goes: into which hole, or into a new chunk of what size.
 *
 * Only a whole chunk can be released, so a small block that lives long in a large chunk wastes the
 * rest of it. Hence tiny, medium and large blocks have chunks of their own, and a block gets a
 * chunk that is too large for it only while the arena can afford to lose the difference.
 *
 * That alone would make a program that alternates between one large block and many small ones
 * release and acquire for ever. So once the arena has released more than its peak, and the peak has
 * not risen meanwhile, it is steady: it would rather cut up an idle chunk than release one. */
#ifndef TPI_ARENA_PLACEMENT_H
#define TPI_ARENA_PLACEMENT_H

#include "core/arena/spans.h"

enum { TPI_CHUNK_UNIT = 2 << 20, TPI_MOST_TINY = 256 << 10, TPI_LEAST_LARGE = 8 << 20 };

/* Both sizes are multiples of the grain. */
typedef struct tpi_request {
    size_t bytes, alignment;
    tpi_use use;
} tpi_request;

typedef struct tpi_placement {
    tpi_spans spans;
    size_t live, peak; /* as requested; `live` may be read with TPI_LOAD and no lock */
    size_t released;   /* since the peak last rose by a unit */
    bool is_crowded;   /* the latest acquire was refused */
} tpi_placement;

static inline tpi_request tpi_request_for(size_t bytes, size_t alignment) {
    bytes = tpi_round_up(TPI_MAX(bytes, 1), TPI_GRAIN);
    tpi_use use = bytes <= TPI_MOST_TINY    ? TPI_USE_TINY
                  : bytes < TPI_LEAST_LARGE ? TPI_USE_MEDIUM
                                            : TPI_USE_LARGE;
    return (tpi_request){bytes, TPI_MAX(alignment, (size_t)TPI_GRAIN), use};
}

/* The size to acquire. */
size_t tpi_chunk_bytes_for(const tpi_request *r, size_t padding);

typedef struct tpi_budget {
    size_t most;                /* to hold, with the new block */
    size_t roomy;               /* up to here, a new chunk will cause no release */
    size_t waste, steady_waste; /* to lose to chunks that are too large for their blocks */
} tpi_budget;

/* These give a hole or NULL, and each is bolder than the one before. */
tpi_span *tpi_place_snugly(const tpi_placement *p, const tpi_request *r);
tpi_span *tpi_place_loosely(const tpi_placement *p, const tpi_request *r, tpi_budget budget);
tpi_span *tpi_place_anywhere(const tpi_placement *p, const tpi_request *r, bool thorough);

/* Whether a block may shrink where it is. */
bool tpi_may_shrink(const tpi_placement *p, size_t from, size_t to, tpi_budget budget);

static inline void tpi_placement_add_live(tpi_placement *p, size_t bytes) {
    TPI_BUMP(p->live, bytes);
    if (p->live >= p->peak + TPI_CHUNK_UNIT) {
        p->peak = p->live;
        p->released = 0;
    }
}

#endif
