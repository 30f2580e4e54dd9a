/* jemalloc's extent hooks would not do: they write to the memory under some MALLOC_CONF settings,
 * and hand chunks back whole only when the arena is destroyed.
 *
 * The lock is dropped for each callback, and the records are whole at that point. */
#include "core/arena/source_user.h"

#include "core/arena/heap.h"
#include "core/arena/release.h"

#include <pthread.h>

/* Threads acquire one at a time, or each would get a chunk where one serves them all. */
enum { PATIENCE_MS = 250 };

/* Smaller blocks come in too many sizes. */
enum { LEAST_SHELVED = 16 << 10 };

/* One request on its way. */
typedef struct order {
    tp_arena *arena;
    tpi_user_memory *memory;
    size_t bytes; /* that it adds to the live ones */
    tpi_request request;
} order;

tpi_user_memory *tpi_user_new(tpi_pool *pool) {
    tpi_user_memory *memory = tpi_pool_lines(pool, sizeof *memory);
    if (memory) {
        memory->lock = (tpi_lock)TPI_LOCK_INIT(TPI_LOCK_SUPPLIED_MEMORY);
        tpi_spans_init(&memory->placement.spans);
    }
    return memory;
}

static size_t threshold_of(const tp_arena *arena) {
    return TPI_LOAD(arena->option[TP_OPTION_RELEASE_THRESHOLD]);
}

/* No limit, which is 0, wraps round to the largest size. */
static size_t within_held_limit(const tp_arena *arena, size_t bytes) {
    size_t limit = TPI_LOAD(arena->option[TP_OPTION_HELD_LIMIT]);
    return bytes > limit - 1 ? limit : bytes;
}

/* Without the margin of tpi_arena_may_hold, which goes to rounding chunks up. */
static size_t live_plus_threshold(const tp_arena *arena) {
    return TPI_LOAD(arena->user->placement.live) + TPI_MIN(threshold_of(arena), SIZE_MAX / 2);
}

/* The chunk of an init_size is rounded up, and must not be released for that. */
static size_t may_hold(tp_arena *arena, size_t coming) {
    size_t most = tpi_arena_may_hold(arena, coming);
    size_t reserved = TPI_LOAD(arena->option[TP_OPTION_INIT_SIZE]);
    most = TPI_MAX(most, tpi_round_up(reserved + TPI_GRAIN, TPI_CHUNK_UNIT));
    return within_held_limit(arena, most);
}

/* Half of what the rule leaves unused may be wasted; the rest is for rounding and idle chunks.
 * A threshold far below the peak forces releases anyway, so no risk is taken to avoid them. */
static tpi_budget budget_of(const order *o) {
    size_t threshold = threshold_of(o->arena);
    if (threshold != SIZE_MAX)
        return (tpi_budget){.most = SIZE_MAX,
                            .roomy = o->memory->placement.peak / 2 > threshold ? SIZE_MAX : 0,
                            .waste = threshold / 2,
                            .steady_waste = threshold};
    size_t most = may_hold(o->arena, o->bytes);
    return (tpi_budget){.most = most, .roomy = most, .waste = most / 8, .steady_waste = SIZE_MAX};
}

/* A shelved block counts as live. So there are shelves only while the arena holds no more than
 * this, which it may hold however little is live. */
static size_t most_with_shelves(const tp_arena *arena) {
    size_t threshold = threshold_of(arena);
    return threshold != SIZE_MAX ? threshold : TPI_LOAD(arena->user->may_hold);
}

static void free_span(tpi_user_memory *memory, tpi_span *s, size_t bytes) {
    tpi_spans_set_aside(&memory->placement.spans, s);
    TPI_BUMP(memory->placement.live, -bytes);
}

/* Every block that the program has freed then is a hole. */
static void settle_all(tp_arena *arena) {
    tpi_user_memory *memory = arena->user;
    bool any = TPI_LOAD(memory->has_shelved) &&
               __atomic_exchange_n(&memory->has_shelved, false, __ATOMIC_SEQ_CST);
    for (tpi_batch *b = any ? TPI_ACQUIRE(arena->ledger.batches) : NULL; b; b = b->next)
        for (size_t place = 0; place < TPI_SHELF_PLACES; place++) {
            tpi_span *s = (tpi_span *)tpi_shelf_take_at(&((tpi_local *)b)->span_shelf, place);
            if (s)
                free_span(memory, s, s->shelved_bytes);
        }
    tpi_spans_settle(&memory->placement.spans);
}

static void release(tpi_user_memory *memory, void *address, size_t bytes) {
    tpi_lock_drop(&memory->lock);
    memory->callbacks.release(memory->callbacks.user, address, bytes);
    tpi_lock_take(&memory->lock);
}

static void release_idle(tpi_user_memory *memory, tpi_user_chunk *chunk) {
    tpi_user_chunk gone = *chunk;
    tpi_spans_remove(&memory->placement.spans, chunk);
    memory->placement.released += gone.bytes;
    release(memory, gone.address, gone.bytes);
}

/* The chunks that have been idle the longest go first. */
static void release_down_to(tpi_user_memory *memory, size_t most) {
    tpi_spans *spans = &memory->placement.spans;
    while (spans->idle_bytes && spans->held > most)
        release_idle(memory, spans->idle.newer);
}

static bool is_capped(const order *o, size_t more) {
    size_t held = o->memory->placement.spans.held + more;
    bool capped = within_held_limit(o->arena, held) < held;
    TPI_STORE(o->memory->is_capped, capped);
    return capped;
}

/* The held_limit refuses as the supplier would. It is asked again afterwards, since another thread
 * may have passed the gate meanwhile. */
static void *acquire_chunk(const order *o, size_t bytes) {
    tpi_user_memory *memory = o->memory;
    if (is_capped(o, bytes))
        return NULL;
    tpi_lock_drop(&memory->lock);
    void *address = memory->callbacks.acquire(memory->callbacks.user, bytes);
    tpi_heap_cede(address);
    tpi_lock_take(&memory->lock);
    if (!address || !is_capped(o, bytes))
        return address;
    release(memory, address, bytes);
    return NULL;
}

/* A chunk's alignment is unknown until it arrives, so padding is asked for only if it is needed.
 * With a `least` of 0, memory is short. */
static tpi_span *acquire(const order *o, size_t least, size_t unit) {
    tpi_user_memory *memory = o->memory;
    tpi_spans *spans = &memory->placement.spans;
    size_t alignment = o->request.alignment;
    for (size_t padding = 0; padding <= alignment; padding += alignment) {
        size_t asked = tpi_round_up(TPI_MAX(least, o->request.bytes + padding), unit);
        void *address = acquire_chunk(o, asked);
        memory->placement.is_crowded = !address;
        if (!address)
            return NULL;
        if (!tpi_spans_stock(spans)) {
            release(memory, address, asked);
            return NULL;
        }
        tpi_span *hole = tpi_spans_add(spans, address, asked);
        if (tpi_span_fits(hole, o->request.bytes, alignment))
            return hole;
        bool may_stay = least && threshold_of(o->arena) != SIZE_MAX &&
                        spans->held <= live_plus_threshold(o->arena);
        if (!may_stay)
            release_idle(memory, hole->chunk);
    }
    return NULL;
}

static tpi_span *any_hole(const order *o) {
    tpi_placement *placement = &o->memory->placement;
    settle_all(o->arena);
    return tpi_spans_stock(&placement->spans) ? tpi_place_anywhere(placement, &o->request, true)
                                              : NULL;
}

/* Each refusal is met by asking for less, down to the bytes that are needed. */
static tpi_span *grow(const order *o) {
    tpi_user_memory *memory = o->memory;
    const tpi_spans *spans = &memory->placement.spans;
    size_t padding = memory->is_askew ? TPI_GRAIN : 0;
    size_t wanted = tpi_chunk_bytes_for(&o->request, padding);
    size_t most = may_hold(o->arena, o->bytes);
    if (spans->held - spans->idle_bytes + wanted > most) /* no room for later blocks of its size */
        wanted = tpi_round_up(o->request.bytes + padding, TPI_CHUNK_UNIT);
    release_down_to(memory, threshold_of(o->arena) == SIZE_MAX ? most - TPI_MIN(most, wanted)
                                                               : live_plus_threshold(o->arena));
    tpi_span *hole = acquire(o, wanted, TPI_CHUNK_UNIT);
    if (hole || (hole = any_hole(o)))
        return hole;
    size_t rounded = tpi_round_up(o->request.bytes, TPI_CHUNK_UNIT);
    bool may_succeed = spans->idle_bytes || rounded < wanted;
    release_down_to(memory, 0);
    if (may_succeed)
        hole = acquire(o, 0, TPI_CHUNK_UNIT);
    if (!hole && o->request.bytes < rounded)
        hole = acquire(o, 0, TPI_GRAIN);
    return hole ? hole : any_hole(o);
}

/* While there is room for a new chunk, a block that may itself be shelved leaves the shelves alone.
 * Or two sizes, or two threads, would take the same place from each other for ever. */
static bool needs_shelved(const order *o) {
    const tpi_placement *placement = &o->memory->placement;
    return TPI_LOAD(o->memory->has_shelved) &&
           (o->request.use >= TPI_USE_LARGE || placement->is_crowded ||
            placement->spans.held + tpi_chunk_bytes_for(&o->request, TPI_GRAIN) >
                most_with_shelves(o->arena));
}

static tpi_span *place(const order *o) {
    tpi_placement *placement = &o->memory->placement;
    tpi_spans_settle(&placement->spans);
    if (!tpi_spans_stock(&placement->spans))
        return NULL;
    tpi_span *hole = tpi_place_snugly(placement, &o->request);
    if (!hole && needs_shelved(o)) {
        settle_all(o->arena);
        hole = tpi_place_snugly(placement, &o->request);
    }
    return hole ? hole : tpi_place_loosely(placement, &o->request, budget_of(o));
}

static void enter_gate(tpi_user_memory *memory) {
    tpi_lock_drop(&memory->lock);
    tpi_gate_enter(&memory->gate, PATIENCE_MS);
    tpi_lock_take(&memory->lock);
}

static tpi_span *cut(const order *o) {
    tpi_span *hole = place(o);
    if (TPI_UNLIKELY(!hole)) {
        enter_gate(o->memory);
        if (!(hole = place(o)) && (hole = grow(o)))
            o->memory->is_askew |= (uintptr_t)hole->chunk->address % TPI_GRAIN != 0;
        tpi_gate_leave(&o->memory->gate);
    }
    const tpi_request *r = &o->request;
    return hole ? tpi_spans_cut(&o->memory->placement.spans, hole, r->bytes, r->alignment, r->use)
                : NULL;
}

/* Frees the blocks that this thread was filling when a callback threw or jumped. */
static void take_back_unfilled(tpi_user_memory *memory, tpi_mark *here) {
    for (tpi_span **link = &memory->filling, *s; (s = *link);) {
        if (s->filling.thread == (uintptr_t)pthread_self() &&
            tpi_call_was_left(s->filling.call, here)) {
            *link = s->filling.next;
            tpi_spans_free(&memory->placement.spans, s);
        } else {
            link = &s->filling.next;
        }
    }
}

/* False if the block was taken back meanwhile. */
static bool fill(tpi_user_memory *memory, tpi_span *s, size_t bytes, const tpi_block *old,
                 tpi_mark *here) {
    s->filling.next = memory->filling;
    s->filling.call = tpi_mark_set(here);
    s->filling.thread = (uintptr_t)pthread_self();
    memory->filling = s;
    const tp_memory *callbacks = &memory->callbacks;
    void *address = (void *)s->start;
    tpi_lock_drop(&memory->lock);
    if (old)
        callbacks->copy(callbacks->user, address, old->address, TPI_MIN(old->bytes, bytes));
    else
        callbacks->zero(callbacks->user, address, bytes);
    tpi_lock_take(&memory->lock);
    for (tpi_span **link = &memory->filling; *link; link = &(*link)->filling.next) {
        if (*link == s) {
            *link = s->filling.next;
            return true;
        }
    }
    return false;
}

static bool take_shelved(tpi_local *local, tpi_block *block) {
    bool may = block->bytes >= LEAST_SHELVED && (size_t)1 << block->alignment_log2 <= TPI_GRAIN;
    tpi_span *s = may ? (tpi_span *)tpi_shelf_take(&local->span_shelf, block->bytes) : NULL;
    if (s) {
        block->token = s;
        block->address = (void *)s->start;
    }
    return s != NULL;
}

bool tpi_user_take(tp_arena *arena, tpi_local *local, tpi_block *block, bool zero,
                   const tpi_block *old) {
    if (!zero && !old && take_shelved(local, block))
        return true;
    tpi_user_memory *memory = arena->user;
    order o = {arena, memory, block->bytes - TPI_MIN(block->bytes, old ? old->bytes : 0),
               tpi_request_for(block->bytes, (size_t)1 << block->alignment_log2)};
    tpi_mark *here = TPI_NEW_MARK();
    tpi_lock_take(&memory->lock);
    take_back_unfilled(memory, here);
    tpi_span *s = tpi_spans_reuse(&memory->placement.spans, o.request.bytes, o.request.alignment);
    s = s ? s : cut(&o);
    bool taken = s && (!(zero || old) || fill(memory, s, block->bytes, old, here));
    if (taken) {
        tpi_placement_add_live(&memory->placement, block->bytes);
        block->token = s;
        block->address = (void *)s->start;
    }
    tpi_lock_drop(&memory->lock);
    return taken;
}

bool tpi_user_resize(tp_arena *arena, const tpi_block *block, size_t bytes) {
    tpi_placement *placement = &arena->user->placement;
    order o = {arena, arena->user, 0, tpi_request_for(bytes, 1)};
    tpi_span *s = block->token;
    if (o.request.use != TPI_USE_LARGE)
        return false;
    tpi_lock_take(&o.memory->lock);
    settle_all(arena);
    bool resized = (o.request.bytes >= s->bytes ||
                    tpi_may_shrink(placement, s->bytes, o.request.bytes, budget_of(&o))) &&
                   tpi_spans_stock(&placement->spans) &&
                   tpi_spans_resize(&placement->spans, s, o.request.bytes);
    if (resized)
        tpi_placement_add_live(placement, bytes - block->bytes);
    tpi_lock_drop(&o.memory->lock);
    return resized;
}

void tpi_user_give(tp_arena *arena, tpi_local *local, const tpi_block *block) {
    tpi_user_memory *memory = arena->user;
    tpi_span *s = block->token;
    uintptr_t evicted = 0;
    if (local && block->bytes >= LEAST_SHELVED && s->bytes < TPI_LEAST_LARGE &&
        TPI_LOAD(memory->placement.spans.held) <= most_with_shelves(arena)) {
        s->shelved_bytes = block->bytes;
        if (tpi_shelf_put(&local->span_shelf, block->bytes, (uintptr_t)s, &evicted)) {
            /* Either settle_all finds the block, or this finds the mark gone. */
            if (!__atomic_load_n(&memory->has_shelved, __ATOMIC_SEQ_CST))
                TPI_PUBLISH(memory->has_shelved, true);
            return;
        }
    }
    tpi_lock_take(&memory->lock);
    if (evicted)
        free_span(memory, (tpi_span *)evicted, ((tpi_span *)evicted)->shelved_bytes);
    free_span(memory, s, block->bytes);
    tpi_lock_drop(&memory->lock);
}

bool tpi_user_reserve(tp_arena *arena, size_t bytes) {
    tpi_user_memory *memory = arena->user;
    order o = {arena, memory, 0, tpi_request_for(bytes, 1)};
    o.request.use = TPI_USE_RESERVED;
    tpi_lock_take(&memory->lock);
    tpi_span *s = cut(&o);
    if (s)
        tpi_spans_free(&memory->placement.spans, s);
    tpi_lock_drop(&memory->lock);
    return s != NULL;
}

/* Under a threshold one more unit may stay, or each tiny block would acquire and release it. */
static size_t may_keep(tp_arena *arena) {
    tpi_user_memory *memory = arena->user;
    if (threshold_of(arena) != SIZE_MAX)
        return within_held_limit(arena, live_plus_threshold(arena) + TPI_CHUNK_UNIT);
    if (TPI_LOAD(memory->placement.spans.held) > TPI_LOAD(memory->may_hold))
        TPI_STORE(memory->may_hold, may_hold(arena, 0));
    return TPI_LOAD(memory->may_hold);
}

void tpi_user_trim(tp_arena *arena) {
    tpi_user_memory *memory = arena->user;
    tpi_spans *spans = &memory->placement.spans;
    size_t held = TPI_LOAD(spans->held);
    if (TPI_LIKELY(held <= may_keep(arena)) &&
        TPI_LIKELY(held <= most_with_shelves(arena) || !TPI_LOAD(memory->has_shelved)))
        return;
    tpi_lock_take(&memory->lock);
    settle_all(arena);
    if (spans->idle_bytes && spans->held > may_keep(arena)) {
        enter_gate(memory);
        while (spans->idle_bytes && spans->held > may_keep(arena)) {
            release_idle(memory, spans->idle.newer);
            tpi_spans_settle(spans);
        }
        tpi_gate_leave(&memory->gate);
    }
    tpi_lock_drop(&memory->lock);
}

void tpi_user_reset(tp_arena *arena, bool destroy) {
    tpi_user_memory *memory = arena->user;
    tpi_placement *placement = &memory->placement;
    tpi_lock_take(&memory->lock);
    settle_all(arena);
    tpi_spans_free_all(&placement->spans);
    memory->filling = NULL;
    TPI_STORE(placement->live, 0);
    if (destroy) {
        release_down_to(memory, 0);
        placement->peak = placement->released = 0;
        placement->is_crowded = memory->is_askew = false;
        TPI_STORE(memory->may_hold, 0);
        memory->gate = (tpi_gate){0};
    }
    tpi_lock_drop(&memory->lock);
    tpi_user_trim(arena);
}
