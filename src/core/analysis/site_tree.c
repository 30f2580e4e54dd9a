#include "core/analysis/site_tree.h"

/* Seconds. A peak from before the run began is dated to its first tick. */
#define AT_THE_START 1e-7

tpi_site_tree tpi_site_tree_for(tpi_analysis *a) {
    const tpi_profile *profile = a->whole;
    size_t most = 0;
    for (size_t i = 0; i < profile->arena_count; i++)
        most = TPI_MAX(most, 1 + profile->timer_count + profile->arenas[i].site_count +
                                 profile->arenas[i].flat_count);
    return (tpi_site_tree){a, TPI_NEW(&a->pool, tpi_branch, most),
                           TPI_NEW(&a->pool, tpi_site_node, most), 0,
                           TPI_NEW(&a->pool, size_t, most)};
}

static size_t add_branch(tpi_site_tree *t, const char *name, size_t parent, size_t timer) {
    t->branches[t->count] = (tpi_branch){.name = name, .parent = parent};
    t->nodes[t->count] = (tpi_site_node){
        .sum = TPI_NO_SITES, .timer = timer, .depth = t->count ? t->nodes[parent].depth + 1 : 0};
    return t->count++;
}

static size_t branch_for(tpi_site_tree *t, size_t timer) {
    const tpi_timer *timers = t->a->whole->timers;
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

static void set_usage(tpi_site_node *node, const tpi_usage *usage, double at_peak) {
    double peak = tpi_figure(usage->peak_bytes.max);
    node->usage = usage;
    node->sum = (tpi_site_sum){TPI_KNOWN(usage, allocs),
                               TPI_KNOWN(usage, frees),
                               at_peak,
                               tpi_mean(&usage->avg_bytes),
                               tpi_mean(&usage->live_bytes),
                               peak,
                               peak,
                               1,
                               node->site && node->site->estimated};
}

void tpi_site_sum_add(tpi_site_sum *sum, const tpi_site_sum *part) {
    sum->allocs = tpi_plus(sum->allocs, part->allocs);
    sum->frees = tpi_plus(sum->frees, part->frees);
    sum->at_peak = tpi_plus(sum->at_peak, part->at_peak);
    sum->average = tpi_plus(sum->average, part->average);
    sum->live = tpi_plus(sum->live, part->live);
    sum->largest_peak = TPI_MAX(sum->largest_peak, part->largest_peak);
    sum->peaks += part->peaks;
    sum->sites += part->sites;
    sum->is_sampled |= part->is_sampled;
}

static void add_up(tpi_site_tree *t) {
    for (size_t i = t->count; i-- > 1;) {
        tpi_branch *branch = &t->branches[i];
        const tpi_site_sum *sum = &t->nodes[i].sum;
        double at_once = TPI_MAX(sum->at_peak, TPI_MAX(sum->live, sum->average));
        branch->size = TPI_MAX(sum->largest_peak, at_once);
        branch->key = tpi_sort_key(t->a->options.sort, sum->allocs, branch->size, branch->size);
        tpi_site_node *above = &t->nodes[branch->parent];
        if (branch->parent) {
            above->usage = above->sum.sites ? NULL : t->nodes[i].usage;
            tpi_site_sum_add(&above->sum, sum);
        }
    }
}

static void keep_chosen(tpi_site_tree *t) {
    const tpi_report_options *options = &t->a->options;
    t->nodes->is_kept = true;
    for (size_t i = t->count; i-- > 1;) {
        tpi_site_node *node = &t->nodes[i], *above = &t->nodes[t->branches[i].parent];
        bool is_untimed = node->site && node->timer == TPI_NONE;
        node->matches = (!options->depth || node->depth <= options->depth) &&
                        tpi_name_matches(is_untimed ? "" : t->branches[i].name, options->filter);
        above->is_kept |= (node->is_kept |= node->matches);
        if (!node->is_kept)
            above->cut_at_peak += tpi_figure(node->sum.at_peak);
    }
    size_t kept = 1;
    for (size_t i = 1; i < t->count; i++) {
        t->nodes[i].kept_as = kept;
        if (t->nodes[i].is_kept) {
            t->branches[i].parent = t->nodes[t->branches[i].parent].kept_as;
            kept++;
        }
    }
    for (size_t i = 1; i < t->count; i++)
        if (t->nodes[i].is_kept) {
            t->branches[t->nodes[i].kept_as] = t->branches[i];
            t->nodes[t->nodes[i].kept_as] = t->nodes[i];
        }
    t->count = kept;
}

void tpi_site_tree_fill(tpi_site_tree *t, const tpi_arena_figures *arena) {
    t->count = 0;
    set_usage(&t->nodes[add_branch(t, arena->name, TPI_NONE, TPI_NONE)], &arena->usage, TPI_ABSENT);
    t->branches->size = t->nodes->sum.largest_peak;
    for (size_t i = 0; i < arena->site_count; i++) {
        const tpi_site *site = &arena->sites[i];
        size_t branch = site->timer == TPI_NONE ? add_branch(t, "(untimed)", 0, TPI_NONE)
                                                : branch_for(t, site->timer);
        t->nodes[branch].site = site;
        set_usage(&t->nodes[branch], &site->usage, tpi_mean(&site->at_peak_bytes));
    }
    for (size_t i = 0; t->a->whole->meta.from_log && i < arena->flat_count; i++)
        set_usage(&t->nodes[add_branch(t, arena->flat[i].name, 0, TPI_NONE)], &arena->flat[i].usage,
                  TPI_ABSENT);
    for (size_t i = 1; i < t->count; i++)
        if (t->nodes[i].timer != TPI_NONE)
            t->branch_of[t->nodes[i].timer] = 0;
    add_up(t);
    for (size_t i = 1; i < t->count; i++)
        t->branches->size = TPI_MAX(t->branches->size, t->branches[i].size);
    keep_chosen(t);
}

void tpi_line_peak_time(tpi_line *line, const tpi_arena_figures *arena) {
    if (arena->peak_time < AT_THE_START)
        return;
    line->of[TPI_COL_PEAK_TIME] = tpi_figure(arena->peak_time);
    line->of[TPI_COL_PEAK_STEP] = arena->peak_step ? (double)arena->peak_step : TPI_ABSENT;
}
