/* Small blocks, from our private copy of jemalloc: one of its arenas for each of ours. It takes its
 * slabs from the arena's space, and returns the empty ones when it is purged. */
#include "core/arena/cache.h"
#include "core/arena/pages.h"
#include "core/arena/source.h"

#if TPI_HAVE_JEMALLOC

/* The je_ names stand for the header's own, whatever prefix it was built with. */
#define JEMALLOC_NO_DEMANGLE
#include <jemalloc/jemalloc.h>

#include <string.h>
#include <sys/types.h>

extern __typeof__(je_dallocx) tpje_dallocx;
extern __typeof__(je_mallctl) tpje_mallctl;
extern __typeof__(je_mallocx) tpje_mallocx;
extern __typeof__(je_nallocx) tpje_nallocx;
extern __typeof__(je_sdallocx) tpje_sdallocx;

/* Any free run may be split for a slab. 5.2 shifts by that number, so it must be below 64. */
const char *tpje_malloc_conf = "narenas:1,retain:false,dirty_decay_ms:-1,muzzy_decay_ms:0,"
                               "lg_extent_max_active_fit:63,background_thread:false";

/* MALLOC_CONF and /etc/malloc.conf are meant for the host's own jemalloc, so the build gives ours
 * these four to look for them with. */
char *tpje_getenv(const char *name);
char *tpje_secure_getenv(const char *name) __attribute__((alias("tpje_getenv")));
ssize_t tpje_readlink(void);
ssize_t tpje_readlinkat(void) __attribute__((alias("tpje_readlink")));

char *tpje_getenv(const char *name) {
    (void)name;
    return NULL;
}

ssize_t tpje_readlink(void) {
    return -1;
}

/* fork must take jemalloc's locks after ours, so its handlers must be the older ones. Its own
 * constructor may come too late: after a statically linked program's, which can start a run. */
__attribute__((constructor(101))) static void add_fork_handlers(void) {
    volatile size_t starts_jemalloc = tpje_nallocx(1, 0);
    (void)starts_jemalloc;
}

#define NO_INDEX UINT32_MAX

/* `format` has one %u, for the arena's index. */
static int control(const char *format, unsigned index, void *old, void *value, size_t bytes) {
    char name[64];
    const char *mark = strchr(format, '%');
    tpi_format(name, sizeof name, "%.*s%u%s", (int)(mark - format), format, index, mark + 2);
    return tpje_mallctl(name, old, old ? &bytes : NULL, value, value ? bytes : 0);
}

enum { MAX_ARENAS = 4096, LARGEST_PAGE = 64 << 10, MOST_PURGES = 256 };

/* By jemalloc's index. `lent` is the bytes in its slabs, and `active` its own count of the pages
 * in those that have a block, or NULL until that is needed. Both are atomic. */
static struct {
    tpi_space *space;
    size_t lent, page;
    const size_t *active;
    unsigned purge_requests; /* since the purge under way began; atomic */
} owners[MAX_ARENAS];

static extent_hooks_t *own_hooks;

static void *take_slab(extent_hooks_t *hooks, void *at, size_t bytes, size_t alignment, bool *zero,
                       bool *commit, unsigned index) {
    (void)hooks;
    /* Before 5.3 it also asks here for its records, which must outlive a reset. */
    if (alignment > LARGEST_PAGE) {
        extent_hooks_t *own = TPI_LOAD(own_hooks);
        return own->alloc(own, at, bytes, alignment, zero, commit, index);
    }
    void *slab = at ? NULL : tpi_space_take(owners[index].space, bytes, alignment, TPI_ANYWHERE);
    if (!slab)
        return NULL;
    __atomic_add_fetch(&owners[index].lent, bytes, __ATOMIC_RELAXED);
    *commit = true;
    return *zero ? memset(slab, 0, bytes) : slab;
}

/* For these three, false is success. */
static bool give_slab(extent_hooks_t *hooks, void *slab, size_t bytes, bool committed,
                      unsigned index) {
    (void)hooks, (void)committed;
    __atomic_sub_fetch(&owners[index].lent, bytes, __ATOMIC_RELAXED);
    tpi_space_give(owners[index].space, slab, bytes);
    return false;
}

static bool split(extent_hooks_t *hooks, void *slab, size_t bytes, size_t first, size_t second,
                  bool committed, unsigned index) {
    (void)hooks, (void)slab, (void)bytes, (void)first, (void)second, (void)committed, (void)index;
    return false;
}

static bool merge(extent_hooks_t *hooks, void *first, size_t first_bytes, void *second,
                  size_t second_bytes, bool committed, unsigned index) {
    (void)hooks, (void)first, (void)first_bytes, (void)second, (void)second_bytes;
    (void)committed, (void)index;
    return false;
}

static extent_hooks_t space_hooks = {
    .alloc = take_slab, .dalloc = give_slab, .split = split, .merge = merge};

/* jemalloc never unmaps the records of an arena that it destroys, so one is only emptied, and waits
 * here for the next. The lock is taken under a ledger's, so fork finds it free. */
static struct {
    tpi_lock lock;
    size_t count;
    uint16_t indexes[MAX_ARENAS];
} spares = {.lock = TPI_LOCK_INIT(TPI_LOCK_JEMALLOC_SPARES)};

static unsigned take_spare(void) {
    tpi_lock_take(&spares.lock);
    unsigned index = spares.count ? spares.indexes[--spares.count] : 0;
    tpi_lock_drop(&spares.lock);
    return index;
}

static void add_spare(unsigned index) {
    tpi_lock_take(&spares.lock);
    if (spares.count < MAX_ARENAS)
        spares.indexes[spares.count++] = (uint16_t)index;
    tpi_lock_drop(&spares.lock);
}

/* jemalloc has about 4,000 arenas and as many caches. */
static unsigned create(const char *name) {
    unsigned index = 0;
    size_t bytes = sizeof index;
    return tpje_mallctl(name, &index, &bytes, NULL, 0) == 0 ? index + 1 : NO_INDEX;
}

static bool is_open(unsigned index) {
    return index && index != NO_INDEX;
}

static unsigned create_arena(void) {
    unsigned index = create("arenas.create");
    extent_hooks_t *own = NULL, *ours = &space_hooks;
    if (index > MAX_ARENAS || control("arena.%u.extent_hooks", index - 1, &own, &ours, sizeof own))
        return NO_INDEX;
    TPI_STORE(own_hooks, own);
    tpje_mallctl("arenas.page", &owners[index - 1].page, &(size_t){sizeof(size_t)}, NULL, 0);
    return index;
}

TPI_COLD static unsigned open_arena(tp_arena *arena) {
    tpi_lock_take(&arena->ledger.lock);
    unsigned index = arena->jemalloc;
    if (!index) {
        index = take_spare();
        index = index ? index : create_arena();
        if (is_open(index))
            owners[index - 1].space = &arena->space;
        TPI_PUBLISH(arena->jemalloc, index);
    }
    tpi_lock_drop(&arena->ledger.lock);
    return index;
}

bool tpi_jemalloc_open(tp_arena *arena) {
    unsigned index = TPI_ACQUIRE(arena->jemalloc);
    return is_open(TPI_LIKELY(index) ? index : open_arena(arena));
}

/* A cache ignores the arena flag on a hit, so each (thread, arena) has its own, or none. */
static inline int flags_for(tp_arena *arena, tpi_local *local, size_t size_class) {
    bool cached = local && (TPI_LIKELY(local->cache.classes[size_class].admitted) ||
                            tpi_cache_admit(arena, local, size_class));
    if (cached && TPI_UNLIKELY(!local->tcache))
        local->tcache = create("tcache.create");
    /* MALLOCX_ARENA itself overflows an int from arena 2,047 on. */
    return (int)(arena->jemalloc * (unsigned)MALLOCX_ARENA(0)) |
           (cached && is_open(local->tcache) ? MALLOCX_TCACHE(local->tcache - 1)
                                             : MALLOCX_TCACHE_NONE);
}

static void note_miss(tp_arena *arena, tpi_local *local, size_t size_class) {
    if (!local)
        return;
    if (TPI_UNLIKELY(tpi_cache_note_miss(local)))
        tpi_jemalloc_drop_caches(arena, local);
    local->cache.classes[size_class].is_wanted = true;
}

/* jemalloc has locks of its own, which an exit from a signal handler must not wait for either. */
static inline void *allocate(size_t bytes, int flags) {
    tpi_lock_depth_add(1);
    void *block = tpje_mallocx(bytes, flags);
    tpi_lock_depth_add(-1);
    return block;
}

static inline void deallocate(void *block, size_t bytes, int flags) {
    tpi_lock_depth_add(1);
    tpje_sdallocx(block, bytes, flags);
    tpi_lock_depth_add(-1);
}

/* Blocks without a header. */

static int alignment_flag(const tpi_block *block) {
    return MALLOCX_LG_ALIGN(TPI_MAX(block->alignment_log2, 6));
}

static bool take(tp_arena *arena, tpi_local *local, tpi_block *block, bool zero) {
    size_t alignment = (size_t)1 << TPI_MAX(block->alignment_log2, 6);
    size_t bytes = tpi_round_up(TPI_MAX(block->bytes, 1), alignment);
    size_t size_class = tpi_class_of(bytes - sizeof(tpi_header));
    note_miss(arena, local, size_class);
    block->token = (void *)size_class;
    block->address = allocate(bytes, flags_for(arena, local, size_class) | alignment_flag(block) |
                                         (zero ? MALLOCX_ZERO : 0));
    return block->address != NULL;
}

static void give(tp_arena *arena, tpi_local *local, const tpi_block *block) {
    if (local)
        local->cache.surplus++;
    tpi_lock_depth_add(1);
    tpje_dallocx(block->address, flags_for(arena, local, (size_t)block->token));
    tpi_lock_depth_add(-1);
}

static bool resize(const tpi_block *block, size_t bytes) {
    return tpje_nallocx(TPI_MAX(bytes, 1), alignment_flag(block)) ==
           tpje_nallocx(TPI_MAX(block->bytes, 1), alignment_flag(block));
}

/* Blocks with one. */

tpi_header *tpi_small_take(tp_arena *arena, tpi_local *local, size_t size_class) {
    if (local->bins.first[size_class])
        return tpi_bin_pop(&local->bins, size_class);
    note_miss(arena, local, size_class);
    size_t bytes = tpi_class_bytes(size_class);
    return bytes > TPI_MAX_SLAB_BLOCK ? tpi_take_pages(arena, local, bytes, 1, false)
                                      : allocate(bytes, flags_for(arena, local, size_class));
}

void tpi_small_give(tp_arena *arena, tpi_local *local, tpi_header *header, size_t size_class) {
    size_t bytes = tpi_class_bytes(size_class);
    if (local && (local->bins.room[size_class] || (!local->cache.classes[size_class].is_widest &&
                                                   tpi_cache_widen(arena, local, size_class)))) {
        tpi_bin_push(&local->bins, size_class, header);
        return;
    }
    if (local)
        local->cache.surplus++;
    if (bytes > TPI_MAX_SLAB_BLOCK)
        tpi_give_pages(arena, local, header, bytes);
    else
        deallocate(header, bytes, flags_for(arena, local, size_class));
}

static bool take_small(tp_arena *arena, tpi_local *local, tpi_block *block, bool zero) {
    tpi_header *header = tpi_small_take(arena, local, tpi_class_of(block->bytes));
    if (!header)
        return false;
    block->address = header + 1;
    if (zero)
        memset(block->address, 0, block->bytes);
    return true;
}

static void give_small(tp_arena *arena, tpi_local *local, const tpi_block *block) {
    tpi_small_give(arena, local, (tpi_header *)block->address - 1, tpi_class_of(block->bytes));
}

static bool resize_small(const tpi_block *block, size_t bytes) {
    return bytes <= TPI_MAX_SMALL && tpi_class_of(bytes) == tpi_class_of(block->bytes);
}

const tpi_source tpi_jemalloc_source = {take, give, resize};
const tpi_source tpi_small_source = {take_small, give_small, resize_small};

void tpi_jemalloc_drop_caches(tp_arena *arena, tpi_local *local) {
    for (size_t size_class = 0; size_class < TPI_CLASSES; size_class++)
        while (local->bins.first[size_class])
            tpi_small_give(arena, NULL, tpi_bin_pop(&local->bins, size_class), size_class);
    if (is_open(local->tcache))
        tpje_mallctl("tcache.destroy", NULL, NULL, &(unsigned){local->tcache - 1},
                     sizeof(unsigned));
    local->tcache = 0;
    tpi_cache_forfeit(arena, local);
}

/* jemalloc ignores the request while another thread purges, so that thread asks again for it. */
void tpi_jemalloc_purge(tp_arena *arena) {
    unsigned index = TPI_ACQUIRE(arena->jemalloc);
    if (!is_open(index) || !TPI_LOAD(owners[index - 1].lent))
        return;
    unsigned *requests = &owners[index - 1].purge_requests;
    unsigned seen = __atomic_add_fetch(requests, 1, __ATOMIC_ACQ_REL);
    if (seen > 1)
        return;
    for (int round = 0; round < MOST_PURGES; round++) {
        control("arena.%u.purge", index - 1, NULL, NULL, 0);
        if (__atomic_compare_exchange_n(requests, &seen, 0, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
            return;
    }
    TPI_PUBLISH(*requests, 0);
}

/* jemalloc tells of an arena only after it has next gathered its statistics. That visits all of its
 * arenas, so it waits until one holds too much. Without statistics, no slab counts as empty. */
TPI_COLD static const size_t *find_active(unsigned index) {
    static const size_t unknown = SIZE_MAX / LARGEST_PAGE;
    const size_t *active = &unknown;
    tpi_lock_depth_add(1);
    tpje_mallctl("epoch", NULL, NULL, &(uint64_t){1}, sizeof(uint64_t));
    control("experimental.arenas.%u.pactivep", index, (void *)&active, NULL, sizeof active);
    tpi_lock_depth_add(-1);
    TPI_STORE(owners[index].active, active);
    return active;
}

size_t tpi_jemalloc_empty_bytes(const tp_arena *arena) {
    unsigned index = TPI_ACQUIRE(arena->jemalloc);
    size_t lent = is_open(index) ? TPI_LOAD(owners[index - 1].lent) : 0;
    if (!lent)
        return 0;
    const size_t *pages = TPI_LOAD(owners[index - 1].active);
    pages = TPI_LIKELY(pages) ? pages : find_active(index - 1);
    size_t active = TPI_LOAD(*pages) * owners[index - 1].page;
    return lent - TPI_MIN(lent, active);
}

void tpi_jemalloc_reset(tp_arena *arena, bool destroy) {
    unsigned index = arena->jemalloc;
    if (is_open(index))
        control("arena.%u.reset", index - 1, NULL, NULL, 0);
    tpi_jemalloc_purge(arena);
    /* After a fork that caught another thread purging, it never purges again, so it is left. */
    bool is_empty = is_open(index) && !TPI_LOAD(owners[index - 1].lent);
    if (destroy || !is_empty)
        TPI_PUBLISH(arena->jemalloc, 0);
    if (destroy && is_empty)
        add_spare(index);
}

#else

const tpi_source tpi_jemalloc_source = {0}, tpi_small_source = {0};

bool tpi_jemalloc_open(tp_arena *arena) {
    (void)arena;
    return false;
}

void tpi_jemalloc_drop_caches(tp_arena *arena, tpi_local *local) {
    (void)arena, (void)local;
}

void tpi_jemalloc_reset(tp_arena *arena, bool destroy) {
    (void)arena, (void)destroy;
}

void tpi_jemalloc_purge(tp_arena *arena) {
    (void)arena;
}

size_t tpi_jemalloc_empty_bytes(const tp_arena *arena) {
    (void)arena;
    return 0;
}

#endif

void *tpi_take_pages(tp_arena *arena, tpi_local *local, size_t bytes, size_t alignment,
                     bool grows) {
    void *pages = grows ? NULL : tpi_take_warm_pages(arena, local, bytes, alignment);
    if (pages)
        return pages;
    tpi_jemalloc_purge(arena);
    return tpi_take_any_pages(arena, bytes, alignment, grows);
}
