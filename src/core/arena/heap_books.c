#include "core/arena/heap_books.h"

#include "base/clock.h"
#include "base/hash.h"
#include "core/arena/batch.h"
#include "core/hooks/hooks.h"

#include <pthread.h>

/* Past the first number of holders, a new stack needs an ever larger block: so many bytes for each
 * holder that there is. */
enum { FEW_HOLDERS = 4096, MOST_HOLDERS = 65536, BYTES_PER_HOLDER = 64 };
enum { TINY_BLOCKS_THAT_PASS = 4 };

tpi_heap_books *tpi_heap;
TPI_THREAD_LOCAL tpi_heap_part *tpi_heap_own_part;

static TPI_THREAD_LOCAL bool has_ended;
static pthread_key_t exit_key;
static bool have_exit_key;

static void hand_back(tpi_heap_part *part) {
    part->large.holder = part->small.holder = NULL;
    tpi_lock_take(&tpi_heap->ledger.lock);
    tpi_ledger_post(&tpi_heap->ledger, &part->batch);
    part->next_free = tpi_heap->free_parts;
    tpi_heap->free_parts = part;
    tpi_lock_drop(&tpi_heap->ledger.lock);
}

static void end_thread(void *unused) {
    tpi_heap_part *part = tpi_heap_own_part;
    (void)unused;
    has_ended = true;
    tpi_heap_own_part = NULL;
    if (part)
        hand_back(part);
}

bool tpi_heap_books_open(void) {
    tpi_heap_books *books = tpi_pages_map(sizeof *books);
    have_exit_key = have_exit_key || pthread_key_create(&exit_key, end_thread) == 0;
    tpi_heap_own_part = NULL;
    if (books) {
        tpi_ledger_init(&books->ledger);
        tpi_ledger_add_batch(&books->ledger, &books->waiting);
        for (size_t i = 0; i < TPI_SHARDS; i++)
            books->table.shards[i].lock = (tpi_lock)TPI_LOCK_INIT(TPI_LOCK_BLOCK_TABLE);
        books->since = tpi_clock_now();
    }
    TPI_PUBLISH(tpi_heap, books);
    return books;
}

tpi_heap_part *tpi_heap_enter(bool may_keep) {
    if (TPI_LIKELY(tpi_heap_own_part))
        return tpi_heap_own_part;
    tpi_ledger *ledger = &tpi_heap->ledger;
    tpi_lock_take(&ledger->lock);
    tpi_heap_part *part = tpi_heap->free_parts;
    if (part)
        tpi_heap->free_parts = part->next_free;
    else if ((part = tpi_pool_lines(&ledger->pool, sizeof *part)))
        tpi_ledger_add_batch(ledger, &part->batch);
    tpi_lock_drop(&ledger->lock);
    if (part && may_keep && !has_ended && have_exit_key && !pthread_setspecific(exit_key, part))
        tpi_heap_own_part = part;
    return part;
}

void tpi_heap_leave(tpi_heap_part *part) {
    if (TPI_UNLIKELY(part != tpi_heap_own_part))
        hand_back(part);
}

static uint64_t hash_of(const tpi_heap_origin *origin) {
    uint64_t hash = 2 * (uint64_t)tpi_site_number(origin->path) + origin->is_sampled;
    for (size_t i = 0; i < origin->depth; i++)
        hash = ((hash << 23 | hash >> 41) + (uintptr_t)origin->stack[i]) * 0x9e3779b97f4a7c15U;
    return tpi_hash_word(hash);
}

/* Holders whose hashes start alike take the keys that follow. */
static uint32_t first_key(uint64_t hash) {
    return (uint32_t)(hash >> 33);
}

static tpi_heap_place *place_of(const tp_path *path) {
    tpi_ledger *ledger = &tpi_heap->ledger;
    tpi_heap_place *place = tpi_map_find(&ledger->names, tpi_site_number(path));
    if (place ||
        !(place = tpi_map_add(&ledger->names, &ledger->pool, tpi_site_number(path), sizeof *place)))
        return place;
    place->path = path;
    place->next = tpi_heap->places;
    TPI_PUBLISH(tpi_heap->places, place);
    return place;
}

static bool has_room_for(size_t bytes) {
    size_t count = tpi_heap->ledger.sites.count;
    return count < FEW_HOLDERS || (count < MOST_HOLDERS && bytes >= count * BYTES_PER_HOLDER);
}

static tpi_heap_holder *find_or_add(const tpi_heap_origin *origin, size_t bytes) {
    tpi_ledger *ledger = &tpi_heap->ledger;
    uint64_t hash = hash_of(origin);
    uint32_t key = first_key(hash);
    tpi_heap_holder *holder = NULL;
    for (; (holder = tpi_map_find(&ledger->sites, key)); key++)
        if (holder->hash == hash)
            return holder;
    if (origin->depth && !has_room_for(bytes))
        return find_or_add(&(tpi_heap_origin){origin->path, origin->is_sampled, 0, {0}}, bytes);
    tpi_heap_place *place = place_of(origin->path);
    if (!place || !(holder = tpi_map_add(&ledger->sites, &ledger->pool, key, sizeof *holder)))
        return NULL;
    holder->account.path = origin->path;
    holder->account.name = &place->account;
    holder->hash = hash;
    holder->origin = *origin;
    holder->next = place->holders;
    TPI_PUBLISH(place->holders, holder);
    return holder;
}

tpi_site_cell *tpi_heap_cell(tpi_heap_part *part, const tpi_heap_origin *origin, size_t bytes) {
    tpi_ledger *ledger = &tpi_heap->ledger;
    uint64_t hash = hash_of(origin);
    tpi_site_cell *cell = NULL;
    for (uint32_t key = first_key(hash); (cell = tpi_map_find(&part->batch.cells, key)); key++)
        if (TPI_LIKELY(tpi_heap_holder_of(cell)->hash == hash))
            return cell;
    tpi_lock_take(&ledger->lock);
    const tpi_heap_holder *holder = find_or_add(origin, bytes);
    tpi_lock_drop(&ledger->lock);
    return holder ? tpi_batch_cell(ledger, &part->batch, holder->account.key, NULL) : NULL;
}

/* The waiting batch has one block, or none. */
static void set_waiting(tpi_site_cell *cell, const void *address, size_t bytes) {
    tpi_batch *batch = &tpi_heap->waiting;
    cell->share.bytes.high = cell->name->bytes.high = batch->bytes.high = (int64_t)bytes;
    cell->allocs = cell->changed = address != NULL;
    cell->stamp = tpi_clock_now() - tpi_clock_origin();
    batch->high_time = (tpi_high_time){cell->stamp, tpi_hooks_steps()};
    batch->epoch++;
    TPI_PUBLISH(batch->changed, address ? cell : NULL);
    TPI_STORE(tpi_heap->waiting_block, address);
}

bool tpi_heap_let_wait(tpi_heap_part *part, const tpi_block *block) {
    tpi_ledger *ledger = &tpi_heap->ledger;
    tpi_site_cell *cell = tpi_batch_add_cell(ledger, &tpi_heap->waiting, block->site, NULL);
    if (!cell)
        return false;
    tpi_lock_take(&ledger->lock);
    tpi_ledger_post(ledger, &part->batch);
    tpi_ledger_post(ledger, &tpi_heap->waiting);
    tpi_ledger_list_site(ledger, cell->site);
    set_waiting(cell, block->address, block->bytes);
    TPI_STORE(tpi_heap->patience, TINY_BLOCKS_THAT_PASS);
    tpi_lock_drop(&ledger->lock);
    return true;
}

void tpi_heap_end_wait(bool is_tiny) {
    if (TPI_LIKELY(!TPI_LOAD(tpi_heap->waiting_block)) ||
        (is_tiny && __atomic_sub_fetch(&tpi_heap->patience, 1, __ATOMIC_RELAXED) >= 0))
        return;
    tpi_lock_take(&tpi_heap->ledger.lock);
    tpi_ledger_post(&tpi_heap->ledger, &tpi_heap->waiting);
    TPI_STORE(tpi_heap->waiting_block, NULL);
    tpi_lock_drop(&tpi_heap->ledger.lock);
}

bool tpi_heap_withdraw(const void *address) {
    if (TPI_LOAD(tpi_heap->waiting_block) != address)
        return false;
    tpi_lock_take(&tpi_heap->ledger.lock);
    tpi_site_cell *cell = tpi_heap->waiting_block == address ? tpi_heap->waiting.changed : NULL;
    if (cell)
        set_waiting(cell, NULL, 0);
    tpi_lock_drop(&tpi_heap->ledger.lock);
    return cell;
}
