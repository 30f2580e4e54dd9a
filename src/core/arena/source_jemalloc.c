/* Blocks from our private copy of jemalloc: one of its arenas for each of ours. */
#include "core/arena/source.h"

#if TPI_HAVE_JEMALLOC

#define dallocx tpje_dallocx
#define mallctl tpje_mallctl
#define mallocx tpje_mallocx
#define nallocx tpje_nallocx
#define sdallocx tpje_sdallocx
#define xallocx tpje_xallocx
#include <jemalloc/jemalloc.h>

#include <string.h>
#include <sys/types.h>

/* Defaults, which MALLOC_CONF can change: no automatic arena is used, and a large free run may be
 * split for a small block, which init_size depends on. */
const char *tpje_malloc_conf = "narenas:1,lg_extent_max_active_fit:64";
/* These beat MALLOC_CONF, which is meant for the host's own jemalloc. `retain` keeps a freed
 * block's header readable. */
const char *tpje_malloc_conf_2_conf_harder =
    "retain:true,background_thread:false,stats_print:false";

/* fork must take jemalloc's locks after ours, so its handlers must be the older ones. Its own
 * constructor may come too late: after a statically linked program's, which can start a run. */
__attribute__((constructor(101))) static void add_fork_handlers(void) {
    volatile size_t starts_jemalloc = nallocx(1, 0);
    (void)starts_jemalloc;
}

#define NO_INDEX UINT32_MAX

/* `format` has one %u, for the arena's index. */
static int control(const char *format, unsigned index, void *old, void *value, size_t bytes) {
    char name[64];
    const char *mark = strchr(format, '%');
    tpi_format(name, sizeof name, "%.*s%u%s", (int)(mark - format), format, index, mark + 2);
    return mallctl(name, old, old ? &bytes : NULL, value, value ? bytes : 0);
}

/* jemalloc never unmaps the 2 MiB of records of an arena that it destroys, so a small one is only
 * emptied, and waits here for the next. The lock is taken under a ledger's, so fork finds it free.
 */
enum { MAX_SPARES = 4096, WORTH_DESTROYING = 64 << 20 };
static struct {
    tpi_lock lock;
    size_t count;
    uint16_t indexes[MAX_SPARES];
} spares = {.lock = TPI_LOCK_INIT(TPI_LOCK_JEMALLOC_SPARES)};

static unsigned take_spare(void) {
    tpi_lock_take(&spares.lock);
    unsigned index = spares.count ? spares.indexes[--spares.count] : 0;
    tpi_lock_drop(&spares.lock);
    return index;
}

static void add_spare(unsigned index) {
    tpi_lock_take(&spares.lock);
    if (spares.count < MAX_SPARES)
        spares.indexes[spares.count++] = (uint16_t)index;
    tpi_lock_drop(&spares.lock);
}

/* jemalloc has about 4,000 arenas and as many caches. */
static unsigned create(const char *name) {
    unsigned index = 0;
    size_t bytes = sizeof index;
    return mallctl(name, &index, &bytes, NULL, 0) == 0 ? index + 1 : NO_INDEX;
}

static bool is_open(unsigned index) {
    return index && index != NO_INDEX;
}

bool tpi_jemalloc_open(tp_arena *arena) {
    if (TPI_LIKELY(TPI_ACQUIRE(arena->jemalloc)))
        return is_open(arena->jemalloc);
    tpi_lock_take(&arena->ledger.lock);
    unsigned index = arena->jemalloc ? arena->jemalloc : take_spare();
    if (!index) {
        index = create("arenas.create");
        /* By default a free run of 8 MiB goes back at once, and every page then faults again. */
        if (is_open(index))
            control("arena.%u.dirty_decay_ms", index - 1, NULL, &(ssize_t){-1}, sizeof(ssize_t));
    }
    if (!arena->jemalloc)
        TPI_PUBLISH(arena->jemalloc, index);
    tpi_lock_drop(&arena->ledger.lock);
    return is_open(index);
}

/* A cache ignores the arena flag on a hit, so each (thread, arena) has its own, or none. */
static inline int flags_for(const tp_arena *arena, tpi_local *local) {
    if (local && TPI_UNLIKELY(!local->tcache))
        local->tcache = create("tcache.create");
    bool cached = local && is_open(local->tcache);
    /* MALLOCX_ARENA itself overflows an int from arena 2,047 on. */
    return (int)(arena->jemalloc * (unsigned)MALLOCX_ARENA(0)) |
           (cached ? MALLOCX_TCACHE(local->tcache - 1) : MALLOCX_TCACHE_NONE);
}

/* Large blocks start on a page, as malloc's do. jemalloc would give each a random offset, so that
 * a reused block would miss the cache lines that it had warmed. */
static int alignment_flag(const tpi_block *block) {
    int least = block->bytes > TPI_MAX_SMALL ? 12 : 6;
    return MALLOCX_LG_ALIGN(TPI_MAX(block->alignment_log2, least));
}

static bool take(tp_arena *arena, tpi_local *local, tpi_block *block, bool zero) {
    int flags = flags_for(arena, local) | alignment_flag(block) | (zero ? MALLOCX_ZERO : 0);
    block->address = mallocx(TPI_MAX(block->bytes, 1), flags);
    return block->address != NULL;
}

static void give(tp_arena *arena, tpi_local *local, const tpi_block *block) {
    dallocx(block->address, flags_for(arena, local));
}

static bool resize(const tpi_block *block, size_t bytes) {
    size_t usable = bytes ? xallocx(block->address, bytes, 0, alignment_flag(block)) : 0;
    return bytes && usable >= bytes && usable / 2 <= bytes;
}

tpi_header *tpi_small_take(tp_arena *arena, tpi_local *local, size_t size_class) {
    tpi_bin *bin = &local->bins[size_class];
    return bin->first ? tpi_bin_pop(bin)
                      : mallocx(tpi_class_bytes(size_class), flags_for(arena, local));
}

void tpi_small_give(tp_arena *arena, tpi_local *local, tpi_header *header, size_t size_class) {
    if (local && local->bins[size_class].room)
        tpi_bin_push(&local->bins[size_class], header);
    else
        sdallocx(header, tpi_class_bytes(size_class), flags_for(arena, local));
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
        while (local->bins[size_class].first)
            sdallocx(tpi_bin_pop(&local->bins[size_class]), tpi_class_bytes(size_class),
                     flags_for(arena, NULL));
    if (is_open(local->tcache))
        mallctl("tcache.destroy", NULL, NULL, &(unsigned){local->tcache - 1}, sizeof(unsigned));
    local->tcache = 0;
}

void tpi_jemalloc_reset(tp_arena *arena, bool destroy) {
    unsigned index = arena->jemalloc;
    if (destroy)
        TPI_PUBLISH(arena->jemalloc, 0);
    if (!is_open(index))
        return;
    size_t peak = (size_t)arena->ledger.posted.high;
    bool is_large = TPI_MAX(peak, arena->option[TP_OPTION_INIT_SIZE]) >= WORTH_DESTROYING;
    control(destroy && is_large ? "arena.%u.destroy" : "arena.%u.reset", index - 1, NULL, NULL, 0);
    if (destroy && !is_large) {
        control("arena.%u.purge", index - 1, NULL, NULL, 0);
        add_spare(index);
    }
}

void tpi_jemalloc_trim(tp_arena *arena) {
    unsigned index = TPI_ACQUIRE(arena->jemalloc);
    if (is_open(index))
        control("arena.%u.purge", index - 1, NULL, NULL, 0);
}

void tpi_jemalloc_refresh(void) {
    mallctl("epoch", NULL, NULL, &(uint64_t){1}, sizeof(uint64_t));
}

size_t tpi_jemalloc_resident(const tp_arena *arena) {
    unsigned index = TPI_ACQUIRE(arena->jemalloc);
    size_t bytes = 0;
    if (is_open(index))
        control("stats.arenas.%u.resident", index - 1, &bytes, NULL, sizeof bytes);
    return bytes;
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

void tpi_jemalloc_trim(tp_arena *arena) {
    (void)arena;
}

void tpi_jemalloc_refresh(void) {}

size_t tpi_jemalloc_resident(const tp_arena *arena) {
    (void)arena;
    return 0;
}

#endif
