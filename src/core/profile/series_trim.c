#include "core/profile/series_trim.h"

#include "base/compiler.h"
#include "base/sort.h"

#include <string.h>

typedef struct track_entry {
    size_t item, row, columns;
    double weight;
} track_entry;

/* Its share of all the time, and its mean share: a long start-up does not hide the steps. */
typedef struct track_shares {
    double part, whole, mean;
} track_shares;

static void add_share(track_shares *sums, double part, double whole, size_t count) {
    sums->part += part;
    sums->whole += whole;
    sums->mean += part < whole ? part / whole / (double)count : part > 0 ? 1 / (double)count : 0;
}

static double weight_of(track_shares sums) {
    return sums.mean + (sums.part < sums.whole ? sums.part / sums.whole : sums.part > 0);
}

static int by_row(const void *left, const void *right, const void *unused) {
    const track_entry *a = left, *b = right;
    (void)unused;
    return (a->row > b->row) - (a->row < b->row);
}

static int heaviest_first(const void *left, const void *right, const void *unused) {
    const track_entry *a = left, *b = right;
    return a->weight != b->weight ? (a->weight > b->weight ? -1 : 1) : by_row(a, b, unused);
}

/* A parent is made as heavy as its children, so that it is kept before them. */
static void weigh_parents(const tpi_profile *profile, track_entry *entries, size_t count) {
    tpi_sort(entries, count, sizeof *entries, by_row, NULL);
    for (size_t i = count; i-- > 1;) {
        size_t parent = profile->timers[entries[i].row].parent, low = 0, high = i;
        while (high - low > 1)
            *(entries[(low + high) / 2].row <= parent ? &low : &high) = (low + high) / 2;
        if (entries[low].row == parent)
            entries[low].weight = TPI_MAX(entries[low].weight, entries[i].weight);
    }
}

/* Gives how many of `items` are left. */
static size_t keep_heaviest(track_entry *entries, size_t count, size_t columns, void *items,
                            size_t bytes, tpi_pool *scratch) {
    char *before = tpi_pool_array(scratch, count, bytes);
    if (!before || !count)
        return 0;
    memcpy(before, items, count * bytes);
    tpi_sort(entries, count, sizeof *entries, heaviest_first, NULL);
    size_t kept = 0;
    while (kept < count && entries[kept].weight > 0 && entries[kept].columns <= columns)
        columns -= entries[kept++].columns;
    tpi_sort(entries, kept, sizeof *entries, by_row, NULL);
    for (size_t i = 0; i < kept; i++)
        memcpy((char *)items + i * bytes, before + entries[i].item * bytes, bytes);
    return kept;
}

static void trim_timers(const tpi_profile *profile, tpi_series *series, track_entry *entries,
                        tpi_pool *scratch) {
    for (size_t t = 0; t < series->timer_count; t++) {
        track_shares sums = {0};
        for (size_t i = 0; i < series->count; i++)
            add_share(&sums, series->timers[t].values[i].max, series->stretches[i].seconds.max,
                      series->count);
        entries[t] = (track_entry){t, series->timers[t].timer, 1, weight_of(sums)};
    }
    weigh_parents(profile, entries, series->timer_count);
    series->timer_count = keep_heaviest(entries, series->timer_count, TPI_TIMER_TRACKS,
                                        series->timers, sizeof *series->timers, scratch);
}

static void trim_arenas(tpi_series *series, track_entry *entries, tpi_pool *scratch) {
    for (size_t a = 0; a < series->arena_count; a++) {
        entries[a] = (track_entry){a, a, 1, 0};
        for (size_t i = 0; i < series->count; i++)
            entries[a].weight = TPI_MAX(entries[a].weight, series->arenas[a].values[i].max);
    }
    series->arena_count = keep_heaviest(entries, series->arena_count, TPI_ARENA_TRACKS,
                                        series->arenas, sizeof *series->arenas, scratch);
}

static void trim_singles(const tpi_profile *profile, tpi_series *series, track_entry *entries,
                         tpi_pool *scratch) {
    for (size_t t = 0; t < series->single_timer_count; t++) {
        const tpi_single_timer *timer = &series->single_timers[t];
        track_shares sums = {0};
        for (size_t i = 0; i < series->single_count; i++)
            add_share(&sums, timer->times[i].max, series->singles[i].seconds.max,
                      series->single_count);
        size_t columns = timer->mpi_times && !tpi_is_all_in_mpi(series, timer) ? 2 : 1;
        entries[t] = (track_entry){t, timer->timer, columns, weight_of(sums)};
    }
    weigh_parents(profile, entries, series->single_timer_count);
    series->single_timer_count =
        keep_heaviest(entries, series->single_timer_count, TPI_SINGLE_COLUMNS,
                      series->single_timers, sizeof *series->single_timers, scratch);
}

bool tpi_series_trim(const tpi_profile *profile, tpi_series *series) {
    size_t most = series->timer_count + series->arena_count + series->single_timer_count;
    if (!most)
        return true;
    tpi_pool scratch = {0};
    track_entry *entries = TPI_NEW(&scratch, track_entry, most);
    if (entries) {
        trim_timers(profile, series, entries, &scratch);
        trim_arenas(series, entries, &scratch);
        trim_singles(profile, series, entries, &scratch);
    }
    bool done = !scratch.failed;
    if (!done)
        series->timer_count = series->arena_count = series->single_timer_count = 0;
    tpi_pool_release(&scratch);
    return done;
}
