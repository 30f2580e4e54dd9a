/* Each arena as a tree of the timer paths that allocated from it. */
#include "core/text/sections.h"

/* A small site may be a leak, so only a crowd of them is folded. */
enum { FEWEST_FOLDED = 10 };
enum { ALLOCS, FREES, PEAK, RANK, AT_PEAK, AVERAGE, LIVE, BLOCKS };

typedef struct figures {
    const tpi_usage *usage; /* NULL on a path that only leads to sites */
    const tpi_spread *at_peak;
    /* What adds up, for the branch and its descendants. */
    uint64_t allocs, frees;
    double at_peak_bytes, avg_bytes, live_bytes;
} figures;

/* Branch 0 is the arena. */
typedef struct tree {
    tpi_page *page;
    tpi_table table;
    tpi_branch *branches;
    figures *figures;
    size_t count;
    size_t *branch_of; /* for each timer; 0 if it has none yet */
    size_t *timer_of;  /* for each branch, so that `branch_of` can be cleared in linear time */
} tree;

static size_t add_branch(tree *t, const char *name, size_t parent, size_t timer) {
    t->branches[t->count] = (tpi_branch){.name = name, .parent = parent};
    t->figures[t->count] = (figures){0};
    t->timer_of[t->count] = timer;
    return t->count++;
}

static size_t branch_for(tree *t, size_t timer) {
    const tpi_timer *timers = t->page->profile->timers;
    size_t missing[TPI_MAX_DEPTH], count = 0;
    for (; timer != TPI_NONE && !t->branch_of[timer] && count < TPI_MAX_DEPTH; count++) {
        missing[count] = timer;
        timer = timers[timer].parent;
    }
    size_t branch = timer == TPI_NONE ? 0 : t->branch_of[timer];
    while (count--) {
        timer = missing[count];
        branch = t->branch_of[timer] = add_branch(t, timers[timer].name, branch, timer);
    }
    return branch;
}

static void set_figures(tree *t, size_t branch, const tpi_usage *usage, const tpi_spread *at_peak) {
    t->figures[branch] = (figures){usage,
                                   at_peak,
                                   usage->allocs,
                                   usage->frees,
                                   at_peak ? tpi_figure(at_peak->max) : 0,
                                   tpi_figure(usage->avg_bytes.max),
                                   tpi_figure(usage->live_bytes.max)};
    t->branches[branch].size = tpi_figure(usage->peak_bytes.max);
}

static void add_figures(figures *sum, const figures *part) {
    sum->allocs += part->allocs;
    sum->frees += part->frees;
    sum->at_peak_bytes += part->at_peak_bytes;
    sum->avg_bytes += part->avg_bytes;
    sum->live_bytes += part->live_bytes;
}

static void add_up(tree *t) {
    tpi_report_sort sort = t->page->options.sort;
    for (size_t i = t->count; i-- > 1;) {
        tpi_branch *branch = &t->branches[i], *above = &t->branches[branch->parent];
        branch->key = tpi_sort_key(sort, t->figures[i].allocs, branch->size, branch->size);
        above->size = TPI_MAX(above->size, branch->size);
        add_figures(&t->figures[branch->parent], &t->figures[i]);
    }
}

static tpi_cell unless_zero(double bytes) {
    return tpi_figure(bytes) > 0 ? tpi_bytes_cell(bytes) : (tpi_cell){""};
}

static void add_counts(const tree *t, tpi_row *row, uint64_t allocs, uint64_t frees) {
    row->cells[ALLOCS] = tpi_count_cell(allocs);
    /* A log may have no column of frees. */
    if (t->page->whole->meta.from_log && !frees)
        return;
    row->cells[FREES] = tpi_count_cell(frees);
    if (allocs > frees)
        row->cells[BLOCKS] = tpi_count_cell(allocs - frees);
}

static void show_site(void *context, size_t branch, const tpi_indent *indent) {
    tree *t = context;
    const tpi_meta *meta = &t->page->whole->meta;
    const figures *f = &t->figures[branch];
    tpi_row row = {.indent = *indent, .name = t->branches[branch].name};
    if (f->usage) {
        const tpi_spread *peak = &f->usage->peak_bytes;
        add_counts(t, &row, f->usage->allocs, f->usage->frees);
        /* A log has no figures for a whole arena, and they cannot be had by adding. */
        if (branch || !meta->from_log) {
            row.cells[PEAK] = tpi_bytes_cell(peak->max);
            row.cells[AVERAGE] = unless_zero(f->usage->avg_bytes.max);
            row.cells[LIVE] = unless_zero(f->usage->live_bytes.max);
        }
        if (peak->max > peak->min)
            row.cells[RANK] = tpi_page_rank(t->page, peak);
        row.cells[AT_PEAK] = unless_zero(f->at_peak ? f->at_peak->max : 0);
    }
    tpi_table_add(&t->table, &row);
}

/* Peaks never add up, and nor do the maxima of different ranks. */
static void show_other(void *context, const size_t *folded, size_t count, tpi_row *row) {
    tree *t = context;
    figures sum = {0};
    for (size_t i = 0; i < count; i++)
        add_figures(&sum, &t->figures[folded[i]]);
    add_counts(t, row, sum.allocs, sum.frees);
    if (t->page->whole->meta.ranks == 1) {
        row->cells[AT_PEAK] = unless_zero(sum.at_peak_bytes);
        row->cells[AVERAGE] = unless_zero(sum.avg_bytes);
        row->cells[LIVE] = unless_zero(sum.live_bytes);
    }
    tpi_table_add(&t->table, row);
}

static void add_arena(tree *t, const tpi_arena_figures *arena) {
    t->count = 0;
    set_figures(t, add_branch(t, arena->name, TPI_NONE, TPI_NONE), &arena->usage, NULL);
    for (size_t i = 0; i < arena->site_count; i++) {
        const tpi_site *site = &arena->sites[i];
        size_t branch = site->timer == TPI_NONE ? add_branch(t, "(untimed)", 0, TPI_NONE)
                                                : branch_for(t, site->timer);
        set_figures(t, branch, &site->usage, &site->at_peak_bytes);
    }
    for (size_t i = 0; t->page->whole->meta.from_log && i < arena->flat_count; i++)
        set_figures(t, add_branch(t, arena->flat[i].name, 0, TPI_NONE), &arena->flat[i].usage,
                    NULL);
    add_up(t);
    double smallest = t->branches[0].size * tpi_figure(t->page->options.threshold) / 100;
    const tpi_outline outline = {t->branches, t->count,  smallest,  FEWEST_FOLDED,
                                 t,           show_site, show_other};
    t->page->failed |= !tpi_outline_walk(&outline);
    for (size_t i = 0; i < t->count; i++)
        if (t->timer_of[i] != TPI_NONE)
            t->branch_of[t->timer_of[i]] = 0;
}

void tpi_write_arena_trees(tpi_page *page) {
    const tpi_profile *profile = page->profile;
    if (!profile->arena_count)
        return;
    size_t most = 0;
    for (size_t i = 0; i < profile->arena_count; i++)
        most = TPI_MAX(most, profile->arenas[i].site_count + profile->arenas[i].flat_count);
    most += profile->timer_count + 1;
    tree t = {.page = page,
              .table = {.title = "Memory",
                        .headings = {"allocs", "frees", "peak", "rank", "at peak", "average",
                                     "still live", "blocks"}},
              .branches = TPI_NEW(&page->scratch, tpi_branch, most),
              .figures = TPI_NEW(&page->scratch, figures, most),
              .branch_of = TPI_NEW(&page->scratch, size_t, profile->timer_count),
              .timer_of = TPI_NEW(&page->scratch, size_t, most)};
    for (size_t i = 0; i < profile->arena_count && !page->scratch.failed; i++)
        if (profile->arenas[i].usage.allocs || profile->arenas[i].site_count)
            add_arena(&t, &profile->arenas[i]);
    bool shown = t.table.first;
    tpi_page_table(page, &t.table);
    if (shown && profile->meta.ranks > 1)
        tpi_page_print(page, "Bytes are the most on any one rank; counts are totals.");
}
