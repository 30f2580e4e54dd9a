/* The life of a counted block of the heap. */
#include "core/arena/heap.h"

#include "base/aside.h"
#include "base/clock.h"
#include "core/arena/batch.h"
#include "core/arena/heap_books.h"
#include "core/arena/heap_figures.h"

#include <errno.h>
#include <fenv.h>
#include <pthread.h>

/* What an arena's caller may allocate between its block and the claim, such as a label. */
enum { TINY_BYTES = 1024 };

static const tpi_heap_host *host;
static bool is_off;

/* Averages are summed as doubles, which can only raise "inexact". On x86-64, fenv.h also sees to
 * the x87's flags, which takes as long as all the rest of a block. */
#ifdef __x86_64__
static unsigned read_rounding_flag(void) {
    return __builtin_ia32_stmxcsr() & FE_INEXACT;
}

static void clear_rounding_flag(void) {
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() & ~(unsigned)FE_INEXACT);
}
#else
#define read_rounding_flag() fetestexcept(FE_INEXACT)
#define clear_rounding_flag() feclearexcept(FE_INEXACT)
#endif

/* We run inside malloc, which changes neither of these, and may be called by what we call. */
typedef struct visit {
    int error;
    bool was_inexact;
} visit;

/* The thread may hold the very lock that we would need. A free that is missed for that is made up
 * for when its address is next used. */
static bool begin_visit(visit *v) {
    if (tpi_aside || tpi_was_interrupted() || !TPI_ACQUIRE(tpi_heap))
        return false;
    TPI_ASIDE_ADD(1);
    *v = (visit){errno, read_rounding_flag()};
    return true;
}

static void end_visit(const visit *v) {
    if (!v->was_inexact)
        clear_rounding_flag();
    errno = v->error;
    TPI_ASIDE_ADD(-1);
}

/* A count that is full stays so. */
static void change_flag(const void *address, int change) {
    uint8_t *flag = &host->flags[tpi_heap_flag_of(address)], count = TPI_LOAD(*flag);
    while (count < UINT8_MAX &&
           !__atomic_compare_exchange_n(flag, &count, (uint8_t)(count + change), true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

static bool unlist(const void *address, tpi_block *block) {
    bool is_listed = TPI_LOAD(host->flags[tpi_heap_flag_of(address)]) &&
                     tpi_table_find(&tpi_heap->table, address, block, true);
    if (is_listed)
        change_flag(address, -1);
    return is_listed;
}

static bool list(const tpi_block *block) {
    bool is_listed = tpi_table_put(&tpi_heap->table, block);
    if (is_listed)
        change_flag(block->address, 1);
    return is_listed;
}

static int64_t blocks_in(const tpi_block *block) {
    return (int64_t)(uintptr_t)block->token;
}

static bool is_tiny(const tpi_block *block) {
    return (int64_t)block->bytes < TINY_BYTES * blocks_in(block);
}

/* A block that is ceded was never allocated, rather than freed. */
static void credit(const tpi_block *block, bool is_ceded) {
    tpi_heap_end_wait(is_tiny(block));
    tpi_heap_part *part = tpi_heap_enter(false);
    tpi_batch *batch = part ? &part->batch : NULL;
    tpi_site_cell *cell = part ? tpi_batch_cell(&tpi_heap->ledger, batch, block->site, NULL) : NULL;
    if (cell) {
        TPI_BUMP(cell->allocs, is_ceded ? -blocks_in(block) : 0);
        TPI_BUMP(cell->frees, (is_ceded ? 0 : blocks_in(block)) - 1);
    }
    tpi_batch_credit(&tpi_heap->ledger, batch, block->site, block->bytes, true);
    if (part)
        tpi_heap_leave(part);
}

static bool charge(tpi_heap_part *part, tpi_site_cell *cell, const tpi_block *block, bool waits) {
    if (!list(block))
        return false;
    if (waits && tpi_heap_let_wait(part, block))
        return true;
    tpi_heap_end_wait(is_tiny(block));
    TPI_BUMP(cell->allocs, blocks_in(block) - 1);
    tpi_batch_charge(&tpi_heap->ledger, &part->batch, cell, block->bytes, true);
    return true;
}

static void learn_owner(tpi_heap_holder *holder, tpi_heap_owner owner) {
    if (holder->origin.depth && TPI_LOAD(holder->owner) != (int)owner)
        TPI_STORE(holder->owner, (int)owner);
}

static void count(tpi_heap_part *part, tpi_block block, size_t bytes, const void *caller) {
    tpi_heap_origin origin = {.path = tpi_site_at_a_glance(), .is_sampled = bytes < TPI_HEAP_EXACT};
    tpi_heap_recent *recent = origin.is_sampled ? &part->small : &part->large;
    origin.depth = host->trace(caller, origin.stack);
    tpi_site_cell *cell = origin.depth ? tpi_heap_cell(part, &origin, bytes) : NULL;
    if (!cell)
        return;
    if (recent->holder && !origin.is_sampled) /* nobody has claimed it */
        learn_owner(recent->holder, recent->is_counted ? TPI_OWNER_HEAP : TPI_OWNER_UNKNOWN);
    tpi_heap_holder *holder = tpi_heap_holder_of(cell);
    int owner = origin.is_sampled ? TPI_OWNER_HEAP : TPI_LOAD(holder->owner);
    block.site = cell->share.key;
    *recent = (tpi_heap_recent){holder, block.address, bytes, tpi_heap_position(part->pace),
                                owner != TPI_OWNER_ARENA &&
                                    charge(part, cell, &block, owner == TPI_OWNER_UNKNOWN)};
}

static void note(tpi_heap_pace *pace, void *address, size_t bytes, const void *caller) {
    const tpi_heap_books *books = TPI_ACQUIRE(tpi_heap);
    tpi_heap_weight weight = {bytes, 1};
    tpi_block missed;
    visit v;
    if (bytes < TPI_HEAP_EXACT)
        weight = tpi_heap_weigh(pace, bytes, books ? TPI_LOAD(books->ledger.posted.level) : 0);
    if (!address || !weight.bytes || TPI_LOAD(is_off) || !begin_visit(&v))
        return;
    if (unlist(address, &missed))
        credit(&missed, false);
    tpi_heap_part *part = tpi_heap_enter(true);
    if (part) {
        /* Its free takes about half as long again. */
        bool is_metered = !tpi_own_cost.is_timing && tpi_meter_is_due(&part->meter);
        int64_t start = is_metered ? tpi_meter_start() : 0;
        part->pace = pace;
        count(part, (tpi_block){address, weight.bytes, .token = (void *)weight.blocks}, bytes,
              caller);
        if (is_metered)
            tpi_meter_add(&part->meter, tpi_meter_stop(start) * 3 / 2, TPI_METER_LONGEST);
        tpi_heap_leave(part);
    }
    end_visit(&v);
}

static bool lift(void *address, tpi_block *block) {
    bool is_listed = false;
    if (!tpi_aside && !tpi_was_interrupted() && TPI_ACQUIRE(tpi_heap))
        TPI_ASIDE(is_listed = unlist(address, block));
    return is_listed;
}

static void drop(const tpi_block *block, bool is_freed) {
    visit v;
    if (!begin_visit(&v))
        return;
    if (is_freed || !list(block))
        credit(block, false);
    end_visit(&v);
}

static void forget(void *address) {
    tpi_block block;
    if (lift(address, &block))
        drop(&block, true);
}

static void refused(size_t bytes) {
    visit v;
    if (TPI_LOAD(is_off) || !begin_visit(&v))
        return;
    if (__atomic_fetch_add(&tpi_heap->failed, 1, __ATOMIC_RELAXED) == 0) {
        int state = 0; /* a write may cancel the thread, and malloc may not */
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
        tpi_heap_tell_of_refusal(bytes);
        pthread_setcancelstate(state, &state);
    }
    end_visit(&v);
}

/* Other libraries' handlers may wait for threads that are in malloc, so fork holds none of our
 * locks. The child starts afresh instead, and nothing is counted until it has. */
static void before_fork(void) {
    TPI_ASIDE_ADD(1);
}

static void in_parent(void) {
    TPI_ASIDE_ADD(-1);
}

static void in_child(void) {
    tpi_heap_books_open();
    TPI_ASIDE_ADD(-1);
}

static bool attach(const tpi_heap_host *to_host) {
    if (host)
        return false;
    host = to_host;
    tpi_clock_init();
    return pthread_atfork(before_fork, in_parent, in_child) == 0 && tpi_heap_books_open();
}

const tpi_heap_calls tpi_heap_entries = {attach, note, forget, lift, drop, refused};

bool tpi_heap_is_attached(void) {
    return TPI_ACQUIRE(tpi_heap);
}

void tpi_heap_switch(bool on) {
    TPI_STORE(is_off, !on);
}

bool tpi_heap_is_on(void) {
    return tpi_heap_is_attached() && !TPI_LOAD(is_off);
}

void tpi_heap_restart(int64_t now, bool forget_figures) {
    if (!tpi_heap_is_attached())
        return;
    tpi_heap_end_wait(false);
    tpi_lock_take(&tpi_heap->ledger.lock);
    if (tpi_heap_own_part)
        tpi_ledger_post(&tpi_heap->ledger, &tpi_heap_own_part->batch);
    tpi_ledger_restart(&tpi_heap->ledger, now, forget_figures);
    TPI_STORE(tpi_heap->since, now);
    if (forget_figures)
        TPI_STORE(tpi_heap->failed, 0);
    tpi_lock_drop(&tpi_heap->ledger.lock);
}

/* With a `holder`, only one of its blocks. */
static bool cede(const void *address, const tpi_heap_holder *holder) {
    tpi_block block;
    visit v;
    if (!TPI_LOAD(host->flags[tpi_heap_flag_of(address)]) || !begin_visit(&v))
        return false;
    bool is_ceded = tpi_table_find(&tpi_heap->table, address, &block, false) &&
                    (!holder || block.site == holder->account.key) && unlist(address, &block);
    if (is_ceded && !tpi_heap_withdraw(address))
        credit(&block, true);
    end_visit(&v);
    return is_ceded;
}

/* It may have been freed since. */
static bool cede_recent(tpi_heap_recent *recent) {
    if (recent->is_counted && !cede(recent->address, recent->holder))
        return false;
    learn_owner(recent->holder, TPI_OWNER_ARENA);
    recent->holder = NULL;
    return true;
}

static bool holds(const tpi_heap_recent *recent, const void *address) {
    return recent->holder && (uintptr_t)address - (uintptr_t)recent->address < recent->bytes;
}

void tpi_heap_cede(const void *address) {
    if (!tpi_heap_is_attached())
        return;
    tpi_heap_part *part = tpi_heap_own_part;
    if (part && holds(&part->large, address) && cede_recent(&part->large))
        return;
    if (!part || !holds(&part->small, address) || !cede_recent(&part->small))
        cede(address, NULL);
}

void tpi_heap_cede_latest(size_t bytes, size_t chunk_bytes) {
    tpi_heap_part *part = tpi_heap_own_part;
    if (!part)
        return;
    int64_t position = tpi_heap_position(part->pace);
    size_t since = (size_t)(position - part->large.position);
    /* A piece of a chunk has no block of its own, which would be among those since. */
    bool is_piece = part->large.bytes == chunk_bytes && since < bytes && bytes < chunk_bytes;
    if (part->small.holder && part->small.bytes == bytes && part->small.position == position)
        cede_recent(&part->small);
    else if (part->large.holder && since < TINY_BYTES && (part->large.bytes == bytes || is_piece))
        cede_recent(&part->large);
}
