/* A treap in order of address, in which each node knows the largest range below it. */
#include "core/arena/ranges.h"

#include "base/compiler.h"
#include "base/hash.h"

typedef struct tpi_range_node {
    tpi_range range;
    size_t largest;
    uint64_t priority;
    struct tpi_range_node *low, *high, *parent;
} node;

static size_t largest(const node *n) {
    return n ? n->largest : 0;
}

static void measure(node *n) {
    size_t below = TPI_MAX(largest(n->low), largest(n->high));
    n->largest = TPI_MAX(n->range.end - n->range.start, below);
}

static void measure_upwards(node *n) {
    for (; n; n = n->parent) {
        size_t before = n->largest;
        measure(n);
        if (n->largest == before)
            return;
    }
}

static node **link_to(tpi_ranges *set, const node *n) {
    return !n->parent ? &set->root : n->parent->low == n ? &n->parent->low : &n->parent->high;
}

/* Puts `n` in its parent's place, and keeps the order. */
static void lift(tpi_ranges *set, node *n) {
    node *parent = n->parent;
    bool is_low = parent->low == n;
    node **inner = is_low ? &n->high : &n->low;
    *link_to(set, parent) = n;
    *(is_low ? &parent->low : &parent->high) = *inner;
    if (*inner)
        (*inner)->parent = parent;
    *inner = parent;
    n->parent = parent->parent;
    parent->parent = n;
    measure(parent);
    measure(n);
}

static void insert(tpi_ranges *set, tpi_range range) {
    node *n = set->spare, *parent = NULL, **link = &set->root;
    set->spare = n->parent;
    for (; *link; link = range.start < parent->range.start ? &parent->low : &parent->high)
        parent = *link;
    *n = (node){.range = range, .priority = n->priority, .parent = parent};
    *link = n;
    measure_upwards(n);
    while (n->parent && n->parent->priority < n->priority)
        lift(set, n);
}

static void erase(tpi_ranges *set, node *n) {
    while (n->low && n->high)
        lift(set, n->low->priority > n->high->priority ? n->low : n->high);
    node *child = n->low ? n->low : n->high;
    *link_to(set, n) = child;
    if (child)
        child->parent = n->parent;
    measure_upwards(n->parent);
    n->parent = set->spare;
    set->spare = n;
}

static node *find(const tpi_ranges *set, uintptr_t address) {
    node *found = NULL;
    for (node *n = set->root; n; n = n->range.end > address ? n->low : n->high)
        found = n->range.end > address ? n : found;
    return found;
}

static tpi_range range_of(const node *n) {
    return n ? n->range : (tpi_range){0, 0};
}

bool tpi_ranges_prepare(tpi_ranges *set, tpi_pool *pool) {
    if (!set->spare && (set->spare = TPI_NEW(pool, node, 1)))
        set->spare->priority = tpi_hash_word(tpi_hash_word((uintptr_t)set->spare));
    return set->spare != NULL;
}

void tpi_ranges_add(tpi_ranges *set, tpi_range range) {
    set->bytes += range.end - range.start;
    node *below = find(set, range.start - 1), *above = below;
    if (below && below->range.end == range.start)
        above = find(set, range.end);
    else
        below = NULL;
    if (above && above->range.start != range.end)
        above = NULL;
    if (!below && !above) {
        insert(set, range);
        return;
    }
    tpi_range joined = {below ? below->range.start : range.start,
                        above ? above->range.end : range.end};
    if (below && above)
        erase(set, above);
    node *kept = below ? below : above;
    kept->range = joined;
    measure_upwards(kept);
}

size_t tpi_ranges_remove(tpi_ranges *set, tpi_range range) {
    size_t removed = 0;
    for (node *n;
         range.start < range.end && (n = find(set, range.start)) && n->range.start < range.end;) {
        tpi_range old = n->range, below = {old.start, range.start}, above = {range.end, old.end};
        bool keeps_below = below.start < below.end, keeps_above = above.start < above.end;
        removed += TPI_MIN(old.end, range.end) - TPI_MAX(old.start, range.start);
        range.start = old.end;
        if (!keeps_below && !keeps_above) {
            erase(set, n);
            continue;
        }
        n->range = keeps_below ? below : above;
        measure_upwards(n);
        if (keeps_below && keeps_above)
            insert(set, above);
    }
    set->bytes -= removed;
    return removed;
}

tpi_range tpi_ranges_from(const tpi_ranges *set, uintptr_t address) {
    return range_of(find(set, address));
}

bool tpi_ranges_cover(const tpi_ranges *set, tpi_range range) {
    tpi_range found = tpi_ranges_from(set, range.start);
    return found.start <= range.start && found.end >= range.end;
}

tpi_range tpi_ranges_gap(const tpi_ranges *set, tpi_range within) {
    tpi_range next = tpi_ranges_from(set, within.start);
    if (next.end && next.start <= within.start) {
        within.start = next.end;
        next = tpi_ranges_from(set, next.end);
    }
    if (next.end)
        within.end = TPI_MIN(within.end, next.start);
    return within.start < within.end ? within : range_of(NULL);
}

static const node *fit(const node *n, size_t bytes, uintptr_t from) {
    for (; largest(n) >= bytes; n = n->high) {
        if (n->range.start < from)
            continue;
        const node *lower = fit(n->low, bytes, from);
        if (lower || n->range.end - n->range.start >= bytes)
            return lower ? lower : n;
    }
    return NULL;
}

tpi_range tpi_ranges_fit(const tpi_ranges *set, size_t bytes, uintptr_t from) {
    return range_of(fit(set->root, TPI_MAX(bytes, 1), from));
}

tpi_range tpi_ranges_largest(const tpi_ranges *set) {
    return tpi_ranges_fit(set, largest(set->root), 0);
}

tpi_range tpi_ranges_highest(const tpi_ranges *set) {
    const node *n = set->root;
    while (n && n->high)
        n = n->high;
    return range_of(n);
}
