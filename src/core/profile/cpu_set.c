#include "core/profile/cpu_set.h"

#include "base/compiler.h"
#include "base/sort.h"

#include <string.h>

typedef struct merging_set {
    tpi_cpu_set set;
    bool is_ours; /* its names are in our pool */
} merging_set;

void tpi_cpu_set_add(tpi_cpu_set *into, const tpi_cpu_set *other) {
    into->threads += other->threads;
    into->busy_threads += other->busy_threads;
    into->ranks += other->ranks;
    into->rank = (unsigned)other->rank < (unsigned)into->rank ? other->rank : into->rank;
    into->involuntary_switches += other->involuntary_switches;
    into->cpu_seconds += other->cpu_seconds;
    into->most_cpu_seconds = TPI_MAX(into->most_cpu_seconds, other->most_cpu_seconds);
    into->queued_seconds += other->queued_seconds;
}

static int by_name(const void *left, const void *right, const void *unused) {
    const tpi_cpu_set *a = left, *b = right;
    (void)unused;
    int order = strcmp(a->host, b->host);
    return order ? order : strcmp(a->cpus, b->cpus);
}

static int urgency(const tpi_cpu_set *set) {
    return (set->queued_seconds > set->cpu_seconds / 5) + (set->busy_threads > set->cpu_count);
}

/* Names break ties, so that two halves of a job keep the same hosts. */
static int most_urgent_first(const void *left, const void *right, const void *unused) {
    int order = urgency(right) - urgency(left);
    return order ? order : by_name(left, right, unused);
}

static size_t join_namesakes(merging_set *all, size_t count) {
    size_t kept = 0;
    tpi_sort(all, count, sizeof *all, by_name, NULL);
    for (size_t i = 0; i < count; i++) {
        if (!kept || by_name(&all[kept - 1], &all[i], NULL) != 0) {
            all[kept++] = all[i];
        } else if (all[i].is_ours) {
            tpi_cpu_set_add(&all[i].set, &all[kept - 1].set);
            all[kept - 1] = all[i];
        } else {
            tpi_cpu_set_add(&all[kept - 1].set, &all[i].set);
        }
    }
    return kept;
}

void tpi_cpu_sets_merge(tpi_cpu_sets *into, const tpi_cpu_sets *other, tpi_pool *pool,
                        tpi_pool *scratch) {
    size_t count = into->count + other->count;
    merging_set *all = other->count ? TPI_NEW(scratch, merging_set, count) : NULL;
    if (!all)
        return;
    for (size_t i = 0; i < count; i++)
        all[i] = i < into->count ? (merging_set){into->rows[i], true}
                                 : (merging_set){other->rows[i - into->count], false};
    count = join_namesakes(all, count);
    if (count > TPI_MOST_CPU_SETS)
        tpi_sort(all, count, sizeof *all, most_urgent_first, NULL);
    count = TPI_MIN(count, (size_t)TPI_MOST_CPU_SETS);
    for (size_t i = 0; i < count; i++) {
        tpi_cpu_set *set = &all[i].set;
        if (!all[i].is_ours && (!(set->host = tpi_pool_string(pool, set->host)) ||
                                !(set->cpus = tpi_pool_string(pool, set->cpus))))
            return;
    }
    tpi_cpu_set *rows = count > into->count ? TPI_NEW(pool, tpi_cpu_set, count) : into->rows;
    if (!rows)
        return;
    for (size_t i = 0; i < count; i++)
        rows[i] = all[i].set;
    *into = (tpi_cpu_sets){rows, count};
}
