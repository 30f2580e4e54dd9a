#include "addons/sample/counts.h"

#include "base/compiler.h"
#include "base/hash.h"
#include "base/memory.h"

enum { BUCKETS = TPI_MOST_COUNTS / 8, RESTS = 4096, REST_PROBES = 64 };

typedef struct count_table {
    uint32_t used;
    bool has_rests;
    struct {
        uint32_t first;
        bool is_busy;
    } buckets[BUCKETS];
    /* By timer. The last has none, and takes what finds no room. */
    tpi_count rests[RESTS + 1];
    tpi_count counts[TPI_MOST_COUNTS]; /* used from the start, so that most pages stay untouched */
} count_table;

static count_table *table;

static void forget(tpi_count *count, void *unused) {
    (void)unused;
    TPI_STORE(count->nanoseconds, 0);
}

bool tpi_counts_reset(bool is_alone) {
    if (table && is_alone) {
        tpi_pages_unmap(table, sizeof *table);
        table = NULL;
    }
    if (!table)
        TPI_PUBLISH(table, tpi_pages_map(sizeof *table));
    tpi_counts_each(forget, NULL);
    return table;
}

static void add_to_rest(const tp_path *path, int64_t nanoseconds) {
    tpi_count *rest = &table->rests[RESTS];
    for (uint64_t i = 0, first = tpi_hash_word((uintptr_t)path); path && i < REST_PROBES; i++) {
        tpi_count *at = &table->rests[(first + i) % RESTS];
        const tp_path *has = NULL;
        if (__atomic_compare_exchange_n(&at->spot.path, &has, path, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED) ||
            has == path) {
            rest = at;
            break;
        }
    }
    TPI_STORE(table->has_rests, true);
    __atomic_fetch_add(&rest->nanoseconds, nanoseconds, __ATOMIC_RELEASE);
}

static tpi_count *new_count(uint32_t *first) {
    if (TPI_LOAD(table->used) >= TPI_MOST_COUNTS)
        return NULL;
    uint32_t at = __atomic_fetch_add(&table->used, 1, __ATOMIC_RELAXED);
    if (at >= TPI_MOST_COUNTS)
        return NULL;
    table->counts[at].next = *first;
    *first = at + 1;
    return &table->counts[at];
}

/* With the bucket. */
static tpi_count *count_for(uint32_t *first, tpi_code_spot spot, bool came_late) {
    tpi_count *lightest = NULL;
    for (uint32_t at = *first; at; at = table->counts[at - 1].next) {
        tpi_count *count = &table->counts[at - 1];
        if (count->spot.path == spot.path && count->spot.address == spot.address &&
            !TPI_LOAD(count->is_gone))
            return count;
        if (!lightest || TPI_LOAD(count->nanoseconds) < TPI_LOAD(lightest->nanoseconds))
            lightest = count;
    }
    tpi_count *count = new_count(first);
    if (!count && (count = lightest))
        add_to_rest(count->spot.path,
                    __atomic_exchange_n(&count->nanoseconds, 0, __ATOMIC_ACQUIRE));
    if (count) {
        TPI_STORE(count->spot.path, spot.path);
        TPI_STORE(count->spot.address, spot.address);
        TPI_STORE(count->module, 0);
        TPI_STORE(count->came_late, came_late);
        TPI_STORE(count->is_gone, false);
    }
    return count;
}

/* Threads in one loop are sampled at the same tick, and often at the same address. */
static bool take_bucket(bool *is_busy) {
    enum { TRIES = 20000 };
    for (int i = 0; i < TRIES; i++)
        if (!TPI_LOAD(*is_busy) && !__atomic_exchange_n(is_busy, true, __ATOMIC_ACQUIRE))
            return true;
    return false;
}

void tpi_counts_add(tpi_code_spot spot, bool came_late, int64_t nanoseconds) {
    uint64_t hash = tpi_hash_word(tpi_hash_word(spot.address) + (uintptr_t)spot.path);
    __typeof__(*table->buckets) *bucket = &table->buckets[hash % BUCKETS];
    tpi_count *count = NULL;
    if (take_bucket(&bucket->is_busy)) {
        if ((count = count_for(&bucket->first, spot, came_late)))
            __atomic_fetch_add(&count->nanoseconds, nanoseconds, __ATOMIC_RELEASE);
        TPI_PUBLISH(bucket->is_busy, false);
    }
    if (!count)
        add_to_rest(spot.path, nanoseconds);
}

void tpi_counts_each(void (*visit)(tpi_count *count, void *user), void *user) {
    if (!TPI_ACQUIRE(table))
        return;
    uint32_t used = TPI_LOAD(table->used);
    for (uint32_t i = 0; i < TPI_MIN(used, (uint32_t)TPI_MOST_COUNTS); i++)
        visit(&table->counts[i], user);
    for (size_t i = 0; TPI_LOAD(table->has_rests) && i <= RESTS; i++)
        visit(&table->rests[i], user);
}
