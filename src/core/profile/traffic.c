#include "core/profile/traffic.h"

#include "base/compiler.h"
#include "base/sort.h"

#include <string.h>

static int order_of(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int by_ranks(const void *left, const void *right, const void *unused) {
    const tpi_link *a = left, *b = right;
    (void)unused;
    return a->from != b->from ? order_of(a->from, b->from) : order_of(a->to, b->to);
}

static void gather_in_blocks(tpi_traffic *traffic, uint64_t block) {
    tpi_link *links = traffic->links;
    bool is_sorted = true;
    for (size_t i = 0; i < traffic->link_count; i++) {
        links[i].from -= links[i].from % block;
        links[i].to -= links[i].to % block;
        is_sorted &= !i || by_ranks(&links[i - 1], &links[i], NULL) <= 0;
    }
    if (!is_sorted)
        tpi_sort(links, traffic->link_count, sizeof *links, by_ranks, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < traffic->link_count; i++) {
        if (kept && by_ranks(&links[kept - 1], &links[i], NULL) == 0) {
            links[kept - 1].messages += links[i].messages;
            links[kept - 1].bytes += links[i].bytes;
        } else {
            links[kept++] = links[i];
        }
    }
    traffic->link_count = kept;
    traffic->block_ranks = kept ? block : 0;
}

void tpi_traffic_fit(tpi_traffic *traffic, size_t most) {
    gather_in_blocks(traffic, TPI_MAX(traffic->block_ranks, 1U));
    while (traffic->link_count > most)
        gather_in_blocks(traffic, 2 * traffic->block_ranks);
}

static int by_size(const void *left, const void *right, const void *unused) {
    const tpi_size_bin *a = left, *b = right;
    int order = strcmp(a->operation, b->operation);
    (void)unused;
    return order ? order : order_of(a->least_bytes, b->least_bytes);
}

void tpi_traffic_order_sizes(tpi_traffic *traffic) {
    tpi_size_bin *bins = traffic->sizes;
    tpi_sort(bins, traffic->size_count, sizeof *bins, by_size, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < traffic->size_count; i++) {
        if (kept && by_size(&bins[kept - 1], &bins[i], NULL) == 0) {
            bins[kept - 1].count += bins[i].count;
            bins[kept - 1].bytes += bins[i].bytes;
        } else {
            bins[kept++] = bins[i];
        }
    }
    traffic->size_count = kept;
}

/* A pool takes nothing back, so the room doubles, and serves the merges that follow. */
static void *with_room(tpi_pool *pool, void *items, size_t used, size_t more, size_t *room,
                       size_t bytes) {
    if (used + more <= *room)
        return items;
    size_t wanted = TPI_MAX(used + more, 2 * *room);
    void *copy = tpi_pool_array(pool, wanted, bytes);
    if (copy && used)
        memcpy(copy, items, used * bytes);
    *room = copy ? wanted : *room;
    return copy;
}

static void merge_links(tpi_traffic *into, const tpi_traffic *other, tpi_pool *pool) {
    tpi_link *links = with_room(pool, into->links, into->link_count, other->link_count,
                                &into->link_room, sizeof *links);
    if (!links)
        return;
    memcpy(links + into->link_count, other->links, other->link_count * sizeof *links);
    into->links = links;
    into->link_count += other->link_count;
    into->block_ranks = TPI_MAX(into->block_ranks, other->block_ranks);
    tpi_traffic_fit(into, TPI_JOB_LINKS);
}

/* Both lists are in order, unless a file was edited, so one pass finds the bins that we have. */
static void merge_sizes(tpi_traffic *into, const tpi_traffic *other, tpi_pool *pool) {
    size_t known = into->size_count, at = 0;
    for (size_t i = 0; i < other->size_count; i++) {
        tpi_size_bin bin = other->sizes[i];
        while (at < known && by_size(&into->sizes[at], &bin, NULL) < 0)
            at++;
        if (at < known && by_size(&into->sizes[at], &bin, NULL) == 0) {
            into->sizes[at].count += bin.count;
            into->sizes[at].bytes += bin.bytes;
            continue;
        }
        tpi_size_bin *bins =
            with_room(pool, into->sizes, into->size_count, 1, &into->size_room, sizeof bin);
        into->sizes = bins ? bins : into->sizes;
        if (bins && (bin.operation = tpi_pool_string(pool, bin.operation)))
            bins[into->size_count++] = bin;
    }
    if (into->size_count > known)
        tpi_traffic_order_sizes(into);
}

void tpi_traffic_merge(tpi_traffic *into, const tpi_traffic *other, tpi_pool *pool) {
    if (other->link_count)
        merge_links(into, other, pool);
    merge_sizes(into, other, pool);
    into->outside_messages += other->outside_messages;
    into->outside_bytes += other->outside_bytes;
}
