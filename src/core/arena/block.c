/* The life of a block in every case: any source, limits, hooks and faults. */
#include "base/error.h"
#include "core/arena/batch.h"
#include "core/arena/cost.h"
#include "core/arena/heap.h"
#include "core/arena/limit.h"
#include "core/arena/release.h"
#include "core/arena/source_user.h"
#include "core/hooks/hooks.h"

/* Far above any machine, and low enough that sums of sizes cannot overflow. */
#define MAX_BYTES ((size_t)1 << 56)
#define NO_RECORDS "there is no memory for the profiler's records"

static const tpi_source *const sources[] = {[TPI_SOURCE_JEMALLOC] = &tpi_jemalloc_source,
                                            [TPI_SOURCE_PAGES] = &tpi_pages_source,
                                            [TPI_SOURCE_SYSTEM] = &tpi_system_source,
                                            [TPI_SOURCE_USER] = NULL,
                                            [TPI_SOURCE_TRACKED] = NULL,
                                            [TPI_SOURCE_SMALL] = &tpi_small_source};

/* Who is asking, and where the charge goes. */
typedef struct payer {
    tp_arena *arena;
    tpi_local *local;
    tpi_site_cell *cell;
} payer;

static bool hooks_want_memory(void) {
    return TPI_LOAD(tpi_detours) & TPI_DETOUR_MEMORY_HOOKS;
}

/* NULL: out of memory. */
static tpi_local *own_part(tp_arena *arena) {
    tpi_local *local = tpi_local_find(arena);
    return TPI_LIKELY(local) ? local : tpi_local_add(arena);
}

/* Gives what is wrong with the request itself, or NULL. */
static const char *objection(const tp_arena *arena, size_t bytes) {
    if (!arena || !TPI_LOAD(arena->alive))
        return "it has been destroyed";
    return bytes > MAX_BYTES ? "no machine has that much; is the size negative?" : NULL;
}

/* False: out of memory. */
static inline bool find_payer(payer *p, tp_arena *arena) {
    const tp_path *site = tpi_site_now();
    *p = (payer){.arena = arena, .local = own_part(arena)};
    if (p->local)
        p->cell = tpi_batch_cell(&arena->ledger, &p->local->batch, tpi_site_number(site), site);
    return p->cell != NULL;
}

/* Rounded up to its alignment, it is still no larger than a slab's largest. */
static bool fits_slab(const tpi_block *block) {
    size_t alignment = (size_t)1 << block->alignment_log2;
    return alignment <= 4096 && tpi_round_up(block->bytes, alignment) <= TPI_MAX_SLAB_BLOCK;
}

/* Checks and hooks need every block in the table: the first to know each for sure, the second to
 * list them at a reset. */
static inline tpi_source_id choose_source(tp_arena *arena, const tpi_block *block) {
    if (!TPI_LOAD(arena->allocates)) {
        TPI_STORE(arena->allocates, true);
        TPI_STORE(arena->external, false);
    }
    if (TPI_LOAD(tpi_arenas_use_malloc) || !tpi_jemalloc_open(arena)) {
        /* The fast paths would go on handing out jemalloc's blocks. */
        if (!TPI_LOAD(arena->had_malloc)) {
            TPI_STORE(arena->had_malloc, true);
            TPI_STORE(arena->small_below, 0);
            tpi_arena_shut_gates(arena);
        }
        return TPI_SOURCE_SYSTEM;
    }
    if (block->bytes > TPI_MAX_SMALL || block->alignment_log2 || TPI_LOAD(tpi_arenas_check_frees) ||
        hooks_want_memory())
        return fits_slab(block) ? TPI_SOURCE_JEMALLOC : TPI_SOURCE_PAGES;
    if (!TPI_LOAD(arena->had_headers))
        TPI_PUBLISH(arena->had_headers, true);
    return TPI_SOURCE_SMALL;
}

static inline bool remember(tp_arena *arena, const tpi_block *block) {
    if (block->source != TPI_SOURCE_SMALL)
        return tpi_table_put(&arena->table, block);
    tpi_header_open((tpi_header *)block->address - 1, arena->secret,
                    tpi_facts(block->site, block->bytes, tpi_class_of(block->bytes)));
    return true;
}

static inline bool recall_small(tp_arena *arena, void *address, tpi_block *block, bool forget) {
    tpi_header *header = (tpi_header *)address - 1;
    if (!TPI_LOAD(arena->had_headers) || !tpi_space_may_follow_header(&arena->space, address) ||
        !tpi_header_is_live(header, arena->secret))
        return false;
    *block = (tpi_block){.address = address,
                         .bytes = tpi_header_bytes(header),
                         .site = tpi_header_site(header),
                         .source = TPI_SOURCE_SMALL};
    if (forget)
        tpi_header_close(header);
    return true;
}

static inline bool recall(tp_arena *arena, void *address, tpi_block *block, bool forget) {
    return recall_small(arena, address, block, forget) ||
           tpi_table_find(&arena->table, address, block, forget);
}

static inline void give_back(tp_arena *arena, tpi_local *local, const tpi_block *block) {
    if (block->source == TPI_SOURCE_TRACKED && local)
        TPI_BUMP(local->tracked_bytes, -block->bytes);
    else if (block->source == TPI_SOURCE_TRACKED)
        __atomic_sub_fetch(&arena->tracked_bytes, block->bytes, __ATOMIC_RELAXED);
    else if (block->source == TPI_SOURCE_USER)
        tpi_user_give(arena, local, block);
    else
        sources[block->source]->give(arena, local, block);
}

static inline bool obtain(const payer *p, tpi_block *block, bool zero) {
    block->site = p->cell->share.key;
    block->source = (uint8_t)choose_source(p->arena, block);
    if (!sources[block->source]->take(p->arena, p->local, block, zero))
        return false;
    if (remember(p->arena, block))
        return true;
    give_back(p->arena, p->local, block);
    return false;
}

static inline void *charge(const payer *p, const tpi_block *block) {
    tpi_batch_charge(&p->arena->ledger, &p->local->batch, p->cell, block->bytes,
                     tpi_arena_allows_slack(p->arena));
    if (!p->arena->user)
        tpi_arena_settle(p->arena, p->local);
    if (hooks_want_memory())
        tpi_hooks_alloc(p->arena->name, block->address, block->bytes);
    return block->address;
}

/* Before the block goes back, so that no thread can be given its address first. The hook comes
 * last, since it may throw. */
static inline void credit(tp_arena *arena, tpi_local *local, const tpi_block *block,
                          size_t to_limit) {
    tpi_batch_credit(&arena->ledger, local ? &local->batch : NULL, block->site, block->bytes,
                     tpi_arena_allows_slack(arena));
    tpi_limit_give(arena, local, to_limit);
    if (hooks_want_memory())
        tpi_hooks_free(arena->name, block->address, block->bytes);
}

/* Moving a large block would hold it twice, and so acquire and release each time. */
static bool resize_supplied(const payer *p, tpi_block *block, const tpi_block *old, size_t growth) {
    if (growth && !tpi_limit_take(p->arena, p->local, growth, false))
        return false;
    if (!tpi_user_resize(p->arena, old, block->bytes)) {
        tpi_limit_give(p->arena, p->local, growth);
        return false;
    }
    block->address = old->address;
    block->token = old->token;
    remember(p->arena, block);
    credit(p->arena, p->local, old, old->bytes + growth - block->bytes);
    return true;
}

/* Allocates supplied memory, in place of `old` unless that is NULL. A callback may never return,
 * so the limit is taken, and the block recorded, only after them. */
static void *supply(const payer *p, tpi_block block, bool zero, tpi_block *old) {
    tp_arena *arena = p->arena;
    size_t before = old ? old->bytes : 0, growth = block.bytes - TPI_MIN(block.bytes, before);
    block.site = p->cell->share.key;
    block.source = TPI_SOURCE_USER;
    if (old && resize_supplied(p, &block, old, growth)) {
        charge(p, &block);
        tpi_user_trim(arena);
        return block.address;
    }
    if (!tpi_limit_allows(arena, p->local, growth))
        return tpi_refuse_over_limit(arena, block.bytes);
    if (!tpi_user_take(arena, p->local, &block, zero, old))
        return tpi_refuse_for_memory(arena, block.bytes);
    bool allowed = (old && !growth) || tpi_limit_take(arena, p->local, growth, false);
    if (!allowed || !remember(arena, &block)) {
        give_back(arena, p->local, &block);
        tpi_limit_give(arena, p->local, allowed ? growth : 0);
        return allowed ? tpi_refuse(arena, block.bytes, NO_RECORDS)
                       : tpi_refuse_over_limit(arena, block.bytes);
    }
    if (!old)
        return charge(p, &block);
    recall(arena, old->address, old, true);
    credit(arena, p->local, old, before + growth - block.bytes);
    give_back(arena, p->local, old);
    charge(p, &block);
    tpi_user_trim(arena);
    return block.address;
}

/* For an exit handler that may find any lock taken. The block is in no account, and never freed. */
static void *alloc_aside(const tp_arena *arena, size_t bytes, size_t alignment) {
    bool can = !objection(arena, bytes) && !arena->user && alignment <= tpi_page_bytes();
    return can ? tpi_pages_map(TPI_MAX(bytes, 1)) : NULL;
}

void *tpi_block_alloc(tp_arena *arena, size_t bytes, size_t alignment, bool zero) {
    if (TPI_UNLIKELY(tpi_was_interrupted()))
        return alloc_aside(arena, bytes, alignment);
    payer p;
    const char *why = objection(arena, TPI_MAX(bytes, alignment));
    if (!why && zero && arena->user && !arena->user->callbacks.zero)
        why = "its memory has no zero callback";
    if (why || !find_payer(&p, arena))
        return tpi_refuse(arena, bytes, why ? why : NO_RECORDS);
    tpi_block block = {.bytes = bytes, .alignment_log2 = (uint8_t)__builtin_ctzll(alignment)};
    if (arena->user)
        return supply(&p, block, zero, NULL);
    if (!tpi_limit_take(arena, p.local, bytes, false))
        return tpi_refuse_over_limit(arena, bytes);
    if (obtain(&p, &block, zero))
        return charge(&p, &block);
    tpi_limit_give(arena, p.local, bytes);
    return tpi_refuse_for_memory(arena, bytes);
}

static inline void retire(tp_arena *arena, const tpi_block *block) {
    tpi_local *local = own_part(arena);
    credit(arena, local, block, block->bytes);
    give_back(arena, local, block);
    if (arena->user)
        tpi_user_trim(arena);
    else
        tpi_arena_settle(arena, local);
}

void tpi_block_free(tp_arena *arena, void *address) {
    tpi_block block;
    if (arena && address && recall(arena, address, &block, true))
        retire(arena, &block);
    else if (address)
        tpi_report_bad_free(arena, address);
}

/* Gives false if memory ran out. The old block is then untouched. */
static bool relocate(const payer *p, tpi_block *old, tpi_block *block) {
    const tpi_source *source = sources[old->source];
    if (source->resize && source->resize(old, block->bytes)) {
        block->site = p->cell->share.key;
        remember(p->arena, block);
        credit(p->arena, p->local, old, 0);
        return true;
    }
    if (!obtain(p, block, false))
        return false;
    if (old->source == TPI_SOURCE_PAGES && old->bytes && old->bytes < block->bytes) {
        recall(p->arena, old->address, old, true);
        credit(p->arena, p->local, old, 0);
        tpi_arena_move_pages(p->arena, old, block);
        return true;
    }
    tpi_copy_and_discard(block->address, old->address, TPI_MIN(old->bytes, block->bytes));
    recall(p->arena, old->address, old, true);
    credit(p->arena, p->local, old, 0);
    give_back(p->arena, p->local, old);
    return true;
}

void *tpi_block_realloc(tp_arena *arena, void *address, size_t bytes) {
    tpi_block old;
    if (TPI_UNLIKELY(tpi_was_interrupted()))
        return NULL;
    if (!arena || !recall(arena, address, &old, false)) {
        tpi_report_bad_free(arena, address);
        return NULL;
    }
    payer p;
    const char *why = objection(arena, bytes);
    if (!why && old.source == TPI_SOURCE_TRACKED)
        why = "the block belongs to another allocator";
    if (!why && arena->user && !arena->user->callbacks.copy)
        why = "its memory has no copy callback";
    if (why || !find_payer(&p, arena))
        return tpi_refuse(arena, bytes, why ? why : NO_RECORDS);
    if (arena->user)
        return supply(&p, (tpi_block){.bytes = bytes, .alignment_log2 = old.alignment_log2}, false,
                      &old);

    size_t growth = bytes > old.bytes ? bytes - old.bytes : 0;
    if (growth && !tpi_limit_take(arena, p.local, growth, false))
        return tpi_refuse_over_limit(arena, bytes);
    tpi_block fresh = old;
    fresh.bytes = bytes;
    if (!relocate(&p, &old, &fresh)) {
        tpi_limit_give(arena, p.local, growth);
        return tpi_refuse_for_memory(arena, bytes);
    }
    tpi_limit_give(arena, p.local, old.bytes + growth - bytes);
    charge(&p, &fresh);
    if (bytes < old.bytes) /* the credit may have been posted, though the charge was not */
        tpi_arena_settle(arena, NULL);
    return fresh.address;
}

static void count_tracked(const payer *p, const tpi_block *block) {
    tp_arena *arena = p->arena;
    /* Every thread reads this cache line, so it is written only to change it. */
    if (!TPI_LOAD(arena->allocates) && !TPI_LOAD(arena->external))
        TPI_STORE(arena->external, true);
    if (!TPI_LOAD(arena->had_tracked))
        TPI_STORE(arena->had_tracked, true);
    TPI_BUMP(p->local->tracked_bytes, block->bytes);
    tpi_limit_take(arena, p->local, block->bytes, true);
    charge(p, block);
}

tpi_site_cell *tpi_block_find_cell(tp_arena *arena, size_t bytes) {
    payer p;
    return !objection(arena, bytes) && find_payer(&p, arena) ? p.cell : NULL;
}

void tpi_block_count(tp_arena *arena, tpi_site_cell *cell, const tpi_block *block) {
    count_tracked(&(payer){arena, tpi_local_find(arena), cell}, block);
}

void tpi_block_retire(tp_arena *arena, const tpi_block *block) {
    retire(arena, block);
}

TPI_NOINLINE static tp_status track(tp_arena *arena, const void *block, size_t bytes) {
    if (!arena || !block)
        return TPI_FAIL(TP_BAD_CALL, "tp_arena_track needs an arena and a block");
    payer p = {0};
    tpi_block entry = {.address = (void *)block, .bytes = bytes, .source = TPI_SOURCE_TRACKED};
    const char *why = objection(arena, bytes);
    if (!why && tpi_table_find(&arena->table, block, &(tpi_block){0}, false))
        why = "it already has that block";
    if (!why && find_payer(&p, arena))
        entry.site = p.cell->share.key;
    if (why || !p.cell || !remember(arena, &entry))
        return TPI_FAIL(why ? TP_BAD_CALL : TP_NO_MEMORY, "arena \"%s\" cannot track %p: %s",
                        arena->name, block, why ? why : NO_RECORDS);
    tpi_heap_cede(block);
    count_tracked(&p, &entry);
    return TP_OK;
}

TPI_NOINLINE static tp_status untrack(tp_arena *arena, const void *block) {
    tpi_block entry;
    if (!arena)
        return TPI_FAIL(TP_BAD_CALL, "tp_arena_untrack needs an arena");
    if (!tpi_table_find(&arena->table, block, &entry, false) ||
        entry.source != TPI_SOURCE_TRACKED || !tpi_table_find(&arena->table, block, &entry, true))
        return TPI_FAIL(TP_NOT_FOUND, "arena \"%s\" is not tracking %p", arena->name, block);
    retire(arena, &entry);
    return TP_OK;
}

tp_status tp_arena_track(tp_arena *arena, const void *block, size_t bytes) {
    tp_status status = TP_OK;
    TPI_METERED(status = track(arena, block, bytes), 0);
    return status;
}

tp_status tp_arena_untrack(tp_arena *arena, const void *block) {
    tp_status status = TP_OK;
    TPI_METERED(status = untrack(arena, block), 0);
    return status;
}

static void drop(void *user, const tpi_block *block) {
    tp_arena *arena = user;
    if (hooks_want_memory())
        tpi_hooks_free(arena->name, block->address, block->bytes);
    give_back(arena, NULL, block);
}

void tpi_blocks_drop_listed(tp_arena *arena) {
    tpi_table_drain(&arena->table, drop, arena);
}

static bool reserve_own(tp_arena *arena, size_t bytes) {
    tpi_block block = {.bytes = bytes, .alignment_log2 = 6};
    block.source = (uint8_t)choose_source(arena, &block);
    if (!sources[block.source]->take(arena, NULL, &block, false))
        return false;
    give_back(arena, NULL, &block);
    return true;
}

bool tpi_block_reserve(tp_arena *arena, size_t bytes) {
    if (bytes > MAX_BYTES || !(arena->user ? tpi_user_reserve : reserve_own)(arena, bytes))
        return false;
    if (!TPI_LOAD(arena->had_malloc)) /* which keeps nothing for us */
        TPI_STORE(arena->reservation, bytes);
    return true;
}
