#include "core/arena/placement.h"

enum { MOST_MEDIUM_CHUNK = 14 << 20 };

/* Blocks of one size leave at most a sixth of a chunk over: five of 1.1 MiB get one of 6 MiB. */
size_t tpi_chunk_bytes_for(const tpi_request *r, size_t padding) {
    size_t chunk = tpi_round_up(r->bytes + padding, TPI_CHUNK_UNIT);
    while (r->use == TPI_USE_MEDIUM && chunk < MOST_MEDIUM_CHUNK &&
           (chunk - padding) % r->bytes > chunk / 6)
        chunk += TPI_CHUNK_UNIT;
    return chunk;
}

static tpi_span *find(const tpi_placement *p, const tpi_request *r, tpi_use use) {
    return p->spans.holes[use].count ? tpi_spans_find(&p->spans, use, r->bytes, r->alignment, false)
                                     : NULL;
}

tpi_span *tpi_place_snugly(const tpi_placement *p, const tpi_request *r) {
    tpi_span *hole = r->use < TPI_USE_LARGE ? find(p, r, r->use) : NULL;
    if (hole || (hole = find(p, r, TPI_USE_RESERVED)))
        return hole;
    hole = find(p, r, TPI_USE_IDLE);
    bool is_snug =
        hole && (hole->chunk->bytes <= tpi_round_up(r->bytes + r->alignment, TPI_CHUNK_UNIT) ||
                 hole->chunk->bytes == tpi_chunk_bytes_for(r, 0));
    return is_snug ? hole : NULL;
}

static bool is_steady_without_room(const tpi_placement *p, size_t fresh, tpi_budget budget) {
    return p->released > p->peak + p->peak / 2 && p->spans.held + fresh > budget.roomy;
}

bool tpi_may_shrink(const tpi_placement *p, size_t from, size_t to, tpi_budget budget) {
    size_t wasted = p->spans.held - p->spans.idle_bytes - p->live + from - to;
    return wasted <= (is_steady_without_room(p, to, budget) ? budget.steady_waste : budget.waste);
}

tpi_span *tpi_place_loosely(const tpi_placement *p, const tpi_request *r, tpi_budget budget) {
    size_t busy = p->spans.held - p->spans.idle_bytes, fresh = tpi_chunk_bytes_for(r, 0);
    if (p->is_crowded || busy + fresh > budget.most)
        return tpi_place_anywhere(p, r, false);
    bool is_steady = is_steady_without_room(p, fresh, budget);
    size_t wasted = busy - p->live, may_waste = is_steady ? budget.steady_waste : budget.waste;
    tpi_span *hole = r->use == TPI_USE_LARGE ? find(p, r, r->use) : NULL;
    /* The block may outlive the others in its chunk. A steady arena takes that risk. */
    if (hole && wasted + (is_steady ? 0 : hole->chunk->bytes - r->bytes) <= may_waste)
        return hole;
    hole = find(p, r, TPI_USE_IDLE);
    return hole && wasted + hole->chunk->bytes - r->bytes <= may_waste ? hole : NULL;
}

tpi_span *tpi_place_anywhere(const tpi_placement *p, const tpi_request *r, bool thorough) {
    tpi_span *hole = NULL;
    for (tpi_use use = 0; !hole && use < TPI_USES; use++)
        hole = tpi_spans_find(&p->spans, use, r->bytes, r->alignment, thorough);
    return hole;
}
