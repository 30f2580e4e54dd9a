/* Who used each arena. */
#include "core/analysis/analysis.h"

/* A small site may be a leak, so only a crowd of them is folded. */
enum { FEWEST_FOLDED = 10 };

/* What adds up over sites. Peaks never do. */
typedef struct site_sum {
    double allocs, frees, at_peak, average, live;
} site_sum;

typedef struct site_figures {
    const tpi_usage *usage; /* NULL on a path that only leads to sites */
    double at_peak;
    site_sum sum; /* with its descendants */
    size_t timer;
} site_figures;

/* Branch 0 is the arena. */
typedef struct site_tree {
    tpi_analysis *a;
    tpi_sheet sheet;
    tpi_branch *branches;
    site_figures *figures;
    size_t count;
    size_t *branch_of; /* for each timer; 0 if it has none yet */
} site_tree;

static size_t add_branch(site_tree *t, const char *name, size_t parent, size_t timer) {
    t->branches[t->count] = (tpi_branch){.name = name, .parent = parent};
    t->figures[t->count] = (site_figures){.timer = timer};
    return t->count++;
}

static size_t branch_for(site_tree *t, size_t timer) {
    const tpi_timer *timers = t->a->part.timers;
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

static void set_figures(site_tree *t, size_t branch, const tpi_usage *usage, double at_peak) {
    site_figures *f = &t->figures[branch];
    f->usage = usage;
    f->at_peak = at_peak;
    f->sum = (site_sum){(double)usage->allocs, (double)usage->frees, tpi_figure(at_peak),
                        tpi_figure(usage->avg_bytes.max), tpi_figure(usage->live_bytes.max)};
    t->branches[branch].size = tpi_figure(usage->peak_bytes.max);
}

static void add_sum(site_sum *sum, const site_sum *part) {
    sum->allocs += part->allocs;
    sum->frees += part->frees;
    sum->at_peak += part->at_peak;
    sum->average += part->average;
    sum->live += part->live;
}

static void add_up(site_tree *t) {
    for (size_t i = t->count; i-- > 1;) {
        tpi_branch *branch = &t->branches[i], *above = &t->branches[branch->parent];
        branch->key =
            tpi_sort_key(t->a->options.sort, t->figures[i].sum.allocs, branch->size, branch->size);
        above->size = TPI_MAX(above->size, branch->size);
        add_sum(&t->figures[branch->parent].sum, &t->figures[i].sum);
    }
}

static void fill_counts(const site_tree *t, tpi_line *line, double allocs, double frees) {
    line->of[TPI_COL_ALLOCS] = allocs;
    /* A log may have no column of frees. */
    if (frees < 0 || (t->a->whole->meta.from_log && frees == 0))
        return;
    line->of[TPI_COL_FREES] = frees;
    line->of[TPI_COL_BLOCKS] = tpi_figure(allocs - frees);
}

static void fill_site(const site_tree *t, tpi_line *line, const site_figures *f) {
    const tpi_usage *usage = f->usage;
    const tpi_meta *meta = &t->a->whole->meta;
    fill_counts(t, line, TPI_KNOWN(usage, allocs), TPI_KNOWN(usage, frees));
    /* A log has no figures for a whole arena, and they cannot be had by adding. */
    if (f == t->figures && meta->from_log)
        return;
    tpi_line_spread(t->a, line, &usage->peak_bytes, true);
    line->of[TPI_COL_PEAK] = tpi_most(&usage->peak_bytes);
    line->of[TPI_COL_AVERAGE] = tpi_most(&usage->avg_bytes);
    line->of[TPI_COL_LIVE] = tpi_most(&usage->live_bytes);
    line->of[TPI_COL_AT_PEAK] = f->at_peak;
    line->of[TPI_COL_SHARE] = tpi_share(f == t->figures ? line->of[TPI_COL_PEAK] : f->at_peak,
                                        t->figures->usage->peak_bytes.max);
}

/* The maxima of different ranks do not add up. */
static void fill_other(const site_tree *t, tpi_line *line, const tpi_outline_row *place) {
    site_sum sum = {0};
    for (size_t i = 0; i < place->count; i++)
        add_sum(&sum, &t->figures[place->branches[i]].sum);
    fill_counts(t, line, sum.allocs, sum.frees);
    if (t->a->whole->meta.ranks > 1)
        return;
    line->of[TPI_COL_AT_PEAK] = sum.at_peak;
    line->of[TPI_COL_AVERAGE] = sum.average;
    line->of[TPI_COL_LIVE] = sum.live;
}

static void add_arena(site_tree *t, const tpi_arena_figures *arena) {
    t->count = 0;
    set_figures(t, add_branch(t, arena->name, TPI_NONE, TPI_NONE), &arena->usage, TPI_ABSENT);
    for (size_t i = 0; i < arena->site_count; i++) {
        const tpi_site *site = &arena->sites[i];
        size_t branch = site->timer == TPI_NONE ? add_branch(t, "(untimed)", 0, TPI_NONE)
                                                : branch_for(t, site->timer);
        set_figures(t, branch, &site->usage, tpi_most(&site->at_peak_bytes));
    }
    for (size_t i = 0; t->a->whole->meta.from_log && i < arena->flat_count; i++)
        set_figures(t, add_branch(t, arena->flat[i].name, 0, TPI_NONE), &arena->flat[i].usage,
                    TPI_ABSENT);
    add_up(t);
    double smallest = t->branches[0].size * tpi_figure(t->a->options.threshold) / 100;
    tpi_outline outline =
        tpi_outline_of(&t->a->pool, t->branches, t->count, smallest, FEWEST_FOLDED);
    for (size_t i = 0; i < outline.count; i++) {
        const tpi_outline_row *place = &outline.places[i];
        const site_figures *f = &t->figures[*place->branches];
        const char *name = place->folded ? "Other" : t->branches[*place->branches].name;
        tpi_line *line = tpi_line_add(t->a, &t->sheet, name, TPI_NONE);
        line->indent = place->indent;
        line->folded = place->folded;
        if (place->folded)
            fill_other(t, line, place);
        else if (f->usage)
            fill_site(t, line, f);
        if (i == 0 && arena->peak_time > 0) {
            line->of[TPI_COL_PEAK_TIME] = tpi_figure(arena->peak_time);
            line->of[TPI_COL_PEAK_STEP] = arena->peak_step ? (double)arena->peak_step : TPI_ABSENT;
        }
    }
    for (size_t i = 0; i < t->count; i++)
        if (t->figures[i].timer != TPI_NONE)
            t->branch_of[t->figures[i].timer] = 0;
}

tpi_sheet tpi_analyse_sites(tpi_analysis *a) {
    const tpi_profile *profile = &a->part;
    size_t most = 0;
    for (size_t i = 0; i < profile->arena_count; i++)
        most = TPI_MAX(most, 1 + profile->timer_count + profile->arenas[i].site_count +
                                 profile->arenas[i].flat_count);
    site_tree t = {a,
                   {.unit = TPI_BYTES},
                   TPI_NEW(&a->pool, tpi_branch, most),
                   TPI_NEW(&a->pool, site_figures, most),
                   0,
                   TPI_NEW(&a->pool, size_t, most)};
    for (size_t i = 0; i < profile->arena_count && !a->pool.failed; i++)
        if (profile->arenas[i].usage.allocs || profile->arenas[i].site_count)
            add_arena(&t, &profile->arenas[i]);
    return t.sheet;
}
