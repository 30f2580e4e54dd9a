/* Merges timers and arenas. */
#include "core/profile/merge.h"

#include "base/compiler.h"
#include "base/sort.h"
#include "core/profile/merge_rows.h"

/* Fills merger->timers. Gives how many rows the merged tree has, or TPI_NONE. */
static size_t place_timers(tpi_merger *m, const tpi_profile *into, const tpi_profile *other) {
    tpi_index index = {0};
    size_t place = 0, total = into->timer_count;
    for (size_t i = 0; i < into->timer_count && place != TPI_NONE; i++)
        place = tpi_index_add(&index, into->timers[i].parent, into->timers[i].name, i);
    for (size_t i = 0; i < other->timer_count && place != TPI_NONE; i++) {
        const tpi_timer *timer = &other->timers[i];
        place = tpi_index_add(&index, tpi_merged_timer(m, timer->parent), timer->name, total);
        m->timers[i] = place;
        total += place == total;
    }
    tpi_index_release(&index);
    return place == TPI_NONE ? TPI_NONE : total;
}

static bool merge_timers(tpi_merger *m, tpi_profile *into, const tpi_profile *other) {
    m->timers = TPI_NEW(&m->scratch, size_t, other->timer_count);
    size_t total = m->timers ? place_timers(m, into, other) : TPI_NONE;
    tpi_timer *rows = into->timers;
    if (total == TPI_NONE ||
        (total > into->timer_count &&
         !(rows = tpi_merge_array(m, rows, into->timer_count, total, sizeof *rows))))
        return false;
    for (size_t i = 0; i < other->timer_count; i++) {
        const tpi_timer *from = &other->timers[i];
        tpi_timer *row = &rows[m->timers[i]];
        if (!row->name) {
            row->name = tpi_merge_string(m, from->name);
            row->parent = tpi_merged_timer(m, from->parent);
        }
        tpi_merge_spread(&row->inclusive, row->threads, &from->inclusive, from->threads);
        tpi_merge_spread(&row->exclusive, row->threads, &from->exclusive, from->threads);
        row->calls += from->calls;
        row->threads += from->threads;
        row->ranks += from->ranks;
    }
    into->timers = rows;
    into->timer_count = total;
    return true;
}

static int by_timer_and_thread(const void *left, const void *right, const void *unused) {
    const tpi_open_timer *a = left, *b = right;
    (void)unused;
    if (a->timer != b->timer)
        return a->timer < b->timer ? -1 : 1;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->thread > b->thread) - (a->thread < b->thread);
}

/* The bound is per timer, so that the one rank that hangs elsewhere is never the one left out. */
static void merge_open(tpi_merger *m, tpi_profile *into, const tpi_profile *other) {
    size_t total = into->open_count + other->open_count, kept = 0;
    tpi_open_timer *open = tpi_merge_array(m, into->open, into->open_count, total, sizeof *open);
    if (!open)
        return;
    for (size_t i = 0; i < other->open_count; i++) {
        open[into->open_count + i] = other->open[i];
        open[into->open_count + i].timer = tpi_merged_timer(m, other->open[i].timer);
    }
    tpi_sort(open, total, sizeof *open, by_timer_and_thread, NULL);
    for (size_t i = 0; i < total; i++) {
        if (kept >= TPI_OPEN_PER_TIMER && open[kept - TPI_OPEN_PER_TIMER].timer == open[i].timer)
            open[kept - 1].others += open[i].others + 1;
        else
            open[kept++] = open[i];
    }
    into->open = open;
    into->open_count = kept;
}

static void over_all_ranks(const tpi_merger *m, tpi_spread *into, const tpi_spread *other) {
    tpi_merge_spread(into, m->ranks, other, m->other_ranks);
}

static void combine_flat_timer(tpi_merger *m, void *into, const void *from, bool fresh) {
    tpi_flat_timer *row = into;
    const tpi_flat_timer *other = from;
    (void)fresh;
    row->calls += other->calls;
    row->max_calls = TPI_MAX(row->max_calls, other->max_calls);
    over_all_ranks(m, &row->inclusive, &other->inclusive);
    over_all_ranks(m, &row->exclusive, &other->exclusive);
}

static void merge_flat(tpi_merger *m, tpi_flat *into, const tpi_flat *other) {
    static const tpi_flat_timer absent;
    static const tpi_row_kind kind = {sizeof absent, combine_flat_timer, &absent, false};
    into->rows = tpi_merge_rows(m, &kind, into->rows, &into->count, other->rows, other->count);
}

static void combine_region(tpi_merger *m, void *into, const void *from, bool fresh) {
    (void)fresh;
    merge_flat(m, &((tpi_region *)into)->flat, &((const tpi_region *)from)->flat);
}

static void merge_usage(const tpi_merger *m, tpi_usage *into, const tpi_usage *other) {
    into->allocs += other->allocs;
    into->frees += other->frees;
    over_all_ranks(m, &into->live_bytes, &other->live_bytes);
    over_all_ranks(m, &into->peak_bytes, &other->peak_bytes);
    over_all_ranks(m, &into->avg_bytes, &other->avg_bytes);
}

static void combine_site(tpi_merger *m, void *into, const void *from, bool fresh) {
    tpi_site *site = into;
    const tpi_site *other = from;
    (void)fresh;
    merge_usage(m, &site->usage, &other->usage);
    over_all_ranks(m, &site->at_peak_bytes, &other->at_peak_bytes);
}

static void combine_named_usage(tpi_merger *m, void *into, const void *from, bool fresh) {
    (void)fresh;
    merge_usage(m, &((tpi_named_usage *)into)->usage, &((const tpi_named_usage *)from)->usage);
}

static void combine_arena(tpi_merger *m, void *into, const void *from, bool fresh) {
    static const tpi_site no_site;
    static const tpi_named_usage no_name;
    static const tpi_row_kind sites = {sizeof no_site, combine_site, &no_site, true};
    static const tpi_row_kind names = {sizeof no_name, combine_named_usage, &no_name, false};
    tpi_arena_figures *arena = into;
    const tpi_arena_figures *other = from;
    (void)fresh;
    merge_usage(m, &arena->usage, &other->usage);
    over_all_ranks(m, &arena->resident_bytes, &other->resident_bytes);
    arena->failed += other->failed;
    arena->bad_frees += other->bad_frees;
    arena->limit = TPI_MAX(arena->limit, other->limit);
    arena->external |= other->external;
    arena->sites = tpi_merge_rows(m, &sites, arena->sites, &arena->site_count, other->sites,
                                  other->site_count);
    arena->flat =
        tpi_merge_rows(m, &names, arena->flat, &arena->flat_count, other->flat, other->flat_count);
}

bool tpi_profile_merge(tpi_profile *into, const tpi_profile *other) {
    static const tpi_region no_region;
    static const tpi_arena_figures no_arena;
    static const tpi_row_kind regions = {sizeof no_region, combine_region, &no_region, false};
    static const tpi_row_kind arenas = {sizeof no_arena, combine_arena, &no_arena, false};
    tpi_merger m = {
        .pool = &into->pool, .ranks = into->meta.ranks, .other_ranks = other->meta.ranks};
    bool placed = merge_timers(&m, into, other);
    if (placed) {
        merge_open(&m, into, other);
        merge_flat(&m, &into->flat, &other->flat);
        into->regions = tpi_merge_rows(&m, &regions, into->regions, &into->region_count,
                                       other->regions, other->region_count);
        into->arenas = tpi_merge_rows(&m, &arenas, into->arenas, &into->arena_count, other->arenas,
                                      other->arena_count);
        tpi_merge_communicators(&m, into, other);
        tpi_merge_run(&m, into, other);
    }
    tpi_pool_release(&m.scratch);
    return placed && !m.failed;
}
