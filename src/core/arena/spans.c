/* The holes of each use lie in bins by size, eight to each doubling. Most bins have few, but any
 * may have thousands, so each is a treap in order of size and then of address. */
#include "core/arena/spans.h"

#include "base/hash.h"

enum { RECORDS_NEEDED = 4, QUICK_TRIES = 8 };

typedef tpi_span span;
typedef union tpi_span_record {
    tpi_span span;
    tpi_user_chunk chunk;
    union tpi_span_record *next;
} record;

static void spare(tpi_spans *spans, void *unused) {
    record *r = unused;
    r->next = spans->spare;
    spans->spare = r;
    spans->spare_count++;
}

static record *take_record(tpi_spans *spans) {
    record *r = spans->spare;
    spans->spare = r->next;
    spans->spare_count--;
    return r;
}

static span *new_span(tpi_spans *spans, tpi_user_chunk *chunk, uintptr_t start, size_t bytes) {
    span *s = &take_record(spans)->span;
    *s = (span){.start = start,
                .bytes = bytes,
                .priority = (uint32_t)(tpi_hash_word(start) >> 32),
                .chunk = chunk};
    return s;
}

void tpi_spans_init(tpi_spans *spans) {
    spans->busy.older = spans->busy.newer = &spans->busy;
    spans->idle.older = spans->idle.newer = &spans->idle;
}

bool tpi_spans_stock(tpi_spans *spans) {
    while (spans->spare_count < RECORDS_NEEDED) {
        record *r = TPI_NEW(&spans->pool, record, 1);
        if (!r)
            return false;
        spare(spans, r);
    }
    return true;
}

static bool comes_before(const span *s, size_t bytes, uintptr_t start) {
    return s->bytes != bytes ? s->bytes < bytes : s->start < start;
}

static size_t bin_for(size_t bytes) {
    size_t grains = bytes / TPI_GRAIN, shift = 60 - (size_t)__builtin_clzll(grains | 8);
    return TPI_MIN(8 * shift + (grains >> shift), (size_t)TPI_HOLE_BINS - 1);
}

static void list(tpi_spans *spans, span *s) {
    tpi_holes *holes = &spans->holes[s->chunk->use];
    size_t bin = bin_for(s->bytes);
    holes->filled[bin / 64] |= 1ULL << bin % 64;
    holes->count++;
    span **link = &holes->bins[bin];
    while (*link && (*link)->priority > s->priority)
        link = &(*link)->child[comes_before(*link, s->bytes, s->start)];
    span **ends[2] = {&s->child[0], &s->child[1]};
    for (span *below = *link; below;) {
        bool is_before = comes_before(below, s->bytes, s->start);
        *ends[!is_before] = below;
        ends[!is_before] = &below->child[is_before];
        below = below->child[is_before];
    }
    *ends[0] = *ends[1] = NULL;
    *link = s;
    s->is_hole = true;
}

static void unlist(tpi_spans *spans, span *s) {
    tpi_holes *holes = &spans->holes[s->chunk->use];
    size_t bin = bin_for(s->bytes);
    span **link = &holes->bins[bin];
    while (*link != s)
        link = &(*link)->child[comes_before(*link, s->bytes, s->start)];
    span *sides[2] = {s->child[0], s->child[1]};
    while (sides[0] && sides[1]) {
        bool top = sides[1]->priority > sides[0]->priority;
        *link = sides[top];
        link = &sides[top]->child[!top];
        sides[top] = *link;
    }
    *link = sides[0] ? sides[0] : sides[1];
    holes->filled[bin / 64] ^= (uint64_t)!holes->bins[bin] << bin % 64;
    holes->count--;
    s->is_hole = false;
}

static span *first_in_tree(span *tree, size_t bytes, uintptr_t start) {
    span *first = NULL;
    while (tree) {
        bool is_before = comes_before(tree, bytes, start);
        first = is_before ? first : tree;
        tree = tree->child[is_before];
    }
    return first;
}

/* The first hole that does not come before one of that size and start. */
TPI_INLINE span *first_from(const tpi_holes *holes, size_t bytes, uintptr_t start) {
    size_t bin = bin_for(bytes);
    span *first = first_in_tree(holes->bins[bin++], bytes, start);
    for (; !first && bin < TPI_HOLE_BINS; bin = (bin | 63) + 1) {
        uint64_t later = holes->filled[bin / 64] >> bin % 64;
        if (later)
            first = first_in_tree(holes->bins[bin + (size_t)__builtin_ctzll(later)], 0, 0);
    }
    return first;
}

bool tpi_span_fits(const span *hole, size_t bytes, size_t alignment) {
    return tpi_round_up(hole->start, alignment) - hole->start + bytes <= hole->bytes;
}

span *tpi_spans_find(const tpi_spans *spans, tpi_use use, size_t bytes, size_t alignment,
                     bool thorough) {
    const tpi_holes *holes = &spans->holes[use];
    span *s = first_from(holes, bytes, 0);
    for (size_t tries = 1; s && !tpi_span_fits(s, bytes, alignment); tries++)
        s = thorough || tries < QUICK_TRIES ? first_from(holes, s->bytes, s->start + 1)
                                            : first_from(holes, bytes + alignment - TPI_GRAIN, 0);
    return s;
}

static void join_ring(tpi_user_chunk *head, tpi_user_chunk *chunk) {
    chunk->newer = head;
    chunk->older = head->older;
    head->older = chunk->older->newer = chunk;
}

static void leave_ring(tpi_user_chunk *chunk) {
    chunk->older->newer = chunk->newer;
    chunk->newer->older = chunk->older;
}

/* Leaves `s` its first `bytes`, and gives the rest. */
TPI_INLINE span *split(tpi_spans *spans, span *s, size_t bytes) {
    span *rest = new_span(spans, s->chunk, s->start + bytes, s->bytes - bytes);
    rest->before = s;
    rest->after = s->after;
    if (rest->after)
        rest->after->before = rest;
    s->after = rest;
    s->bytes = bytes;
    return rest;
}

static void join_next(tpi_spans *spans, span *s) {
    span *after = s->after;
    s->bytes += after->bytes;
    s->after = after->after;
    if (s->after)
        s->after->before = s;
    spare(spans, after);
}

span *tpi_spans_cut(tpi_spans *spans, span *hole, size_t bytes, size_t alignment, tpi_use use) {
    tpi_user_chunk *chunk = hole->chunk;
    unlist(spans, hole);
    if (!hole->before && !hole->after) {
        leave_ring(chunk);
        join_ring(&spans->busy, chunk);
        spans->idle_bytes -= chunk->bytes;
        chunk->use = chunk->use == TPI_USE_IDLE ? use : chunk->use;
    }
    if (hole->start & (alignment - 1)) {
        hole = split(spans, hole, tpi_round_up(hole->start, alignment) - hole->start);
        list(spans, hole->before);
    }
    if (hole->bytes > bytes)
        list(spans, split(spans, hole, bytes));
    return hole;
}

bool tpi_spans_resize(tpi_spans *spans, span *block, size_t bytes) {
    span *hole = block->after && block->after->is_hole ? block->after : NULL;
    if (bytes > block->bytes + (hole ? hole->bytes : 0))
        return false;
    if (hole) {
        unlist(spans, hole);
        join_next(spans, block);
    }
    if (block->bytes > bytes)
        list(spans, split(spans, block, bytes));
    return true;
}

void tpi_spans_free(tpi_spans *spans, span *block) {
    if (block->after && block->after->is_hole) {
        unlist(spans, block->after);
        join_next(spans, block);
    }
    if (block->before && block->before->is_hole) {
        block = block->before;
        unlist(spans, block);
        join_next(spans, block);
    }
    if (!block->before && !block->after) {
        tpi_user_chunk *chunk = block->chunk;
        leave_ring(chunk);
        join_ring(&spans->idle, chunk);
        spans->idle_bytes += chunk->bytes;
        chunk->use = chunk->use == TPI_USE_RESERVED ? chunk->use : TPI_USE_IDLE;
    }
    list(spans, block);
}

void tpi_spans_settle(tpi_spans *spans) {
    for (size_t i = 0; i < spans->aside_count; i++)
        tpi_spans_free(spans, spans->aside[i]);
    spans->aside_count = 0;
}

void tpi_spans_free_all(tpi_spans *spans) {
    spans->aside_count = 0;
    while (spans->busy.newer != &spans->busy) {
        span *first = spans->busy.newer->first;
        tpi_spans_free(spans, first->is_hole ? first->after : first);
    }
}

span *tpi_spans_add(tpi_spans *spans, void *address, size_t bytes) {
    uintptr_t start = tpi_round_up((uintptr_t)address, TPI_GRAIN);
    size_t usable = ((uintptr_t)address + bytes - start) & ~(size_t)(TPI_GRAIN - 1);
    tpi_user_chunk *chunk = &take_record(spans)->chunk;
    *chunk = (tpi_user_chunk){.address = address, .bytes = bytes, .use = TPI_USE_IDLE};
    chunk->first = new_span(spans, chunk, start, usable);
    join_ring(&spans->idle, chunk);
    list(spans, chunk->first);
    TPI_BUMP(spans->held, bytes);
    TPI_STORE(spans->most_held, TPI_MAX(TPI_LOAD(spans->most_held), spans->held));
    spans->idle_bytes += bytes;
    return chunk->first;
}

void tpi_spans_remove(tpi_spans *spans, tpi_user_chunk *chunk) {
    unlist(spans, chunk->first);
    leave_ring(chunk);
    TPI_BUMP(spans->held, -chunk->bytes);
    spans->idle_bytes -= chunk->bytes;
    spare(spans, chunk->first);
    spare(spans, chunk);
}
