/* Who used each arena. */
#include "core/analysis/analysis.h"
#include "core/analysis/site_tree.h"

/* A small site may be a leak, so only a crowd of them is folded, or those of a crowded sheet. */
enum { FEWEST_FOLDED = 10, MOST_LINES = 12 };
#define HIGHEST_THRESHOLD 20.0

typedef struct site_folding {
    double threshold;
    double largest; /* arena's peak, by which a crowded sheet measures all sites; else 0 */
} site_folding;

static void fill_sum(const tpi_site_tree *t, tpi_line *line, const tpi_site_sum *sum) {
    line->is_sampled = sum->is_sampled;
    line->of[TPI_COL_ALLOCS] = sum->allocs;
    /* A log may have no column of frees. */
    if (sum->frees > 0 || (sum->frees == 0 && !t->a->whole->meta.from_log)) {
        line->of[TPI_COL_FREES] = sum->frees;
        line->of[TPI_COL_BLOCKS] = tpi_figure(sum->allocs - sum->frees);
    }
    /* A log has no figures for a whole arena, and they cannot be had by adding. */
    if (sum == &t->nodes->sum && t->a->whole->meta.from_log) {
        if (TPI_LACKS(t->nodes->usage, allocs))
            line->of[TPI_COL_ALLOCS] = line->of[TPI_COL_FREES] = line->of[TPI_COL_BLOCKS] =
                TPI_ABSENT;
        return;
    }
    line->of[TPI_COL_AVERAGE] = sum->average;
    line->of[TPI_COL_LIVE] = sum->live;
    line->of[TPI_COL_AT_PEAK] = sum->at_peak;
    line->of[TPI_COL_SHARE] = tpi_share(sum->at_peak, t->nodes->usage->peak_bytes.avg);
}

static void fill_path(const tpi_site_tree *t, tpi_line *line, size_t branch) {
    const tpi_site_node *node = &t->nodes[branch];
    fill_sum(t, line, &node->sum);
    if (!branch && t->a->whole->meta.from_log)
        return;
    if (node->usage) {
        tpi_line_spread(t->a, line, &node->usage->peak_bytes, true);
        line->of[TPI_COL_PEAK] = tpi_most(&node->usage->peak_bytes);
    } else {
        line->of[TPI_COL_PEAK] = t->branches[branch].size;
        line->is_at_least =
            t->branches[branch].size < TPI_MIN(node->sum.peaks, t->nodes->sum.peaks);
    }
    if (!branch)
        line->of[TPI_COL_SHARE] = tpi_share(line->of[TPI_COL_PEAK], line->of[TPI_COL_PEAK]);
}

static void fill_other(const tpi_site_tree *t, tpi_line *line, const tpi_outline_row *place) {
    tpi_site_sum sum = TPI_NO_SITES;
    for (size_t i = 0; i < place->count; i++)
        tpi_site_sum_add(&sum, &t->nodes[place->branches[i]].sum);
    fill_sum(t, line, &sum);
}

/* A path that allocated nothing itself, and leads one way, shares the row of its child. */
static const size_t *find_chains(const tpi_site_tree *t, tpi_pool *pool) {
    size_t *heirs = t->a->options.threshold > 0 ? TPI_NEW(pool, size_t, t->count) : NULL;
    for (size_t i = 0; heirs && i < t->count; i++) {
        size_t parent = t->branches[i].parent;
        heirs[i] = TPI_NONE;
        if (i && parent && t->nodes[parent].sum.sites == t->nodes[i].sum.sites)
            heirs[parent] = i;
    }
    return heirs;
}

/* In a crowded sheet, a parent's subtotal has to stand for its small children. */
static tpi_outline outline_of(tpi_site_tree *t, tpi_pool *pool, site_folding folding) {
    bool is_crowded = folding.largest > 0;
    double smallest = TPI_MAX(t->branches->size, folding.largest) * folding.threshold / 100;
    t->branches->size = __builtin_inf(); /* every arena has its row */
    tpi_outline outline = tpi_outline_chained(pool, t->branches, t->count, smallest,
                                              is_crowded ? 1 : FEWEST_FOLDED, find_chains(t, pool));
    size_t kept = 0;
    for (size_t i = 0; is_crowded && i < outline.count; i++)
        if (t->branches[*outline.places[i].branches].size >= smallest)
            outline.places[kept++] = outline.places[i];
    outline.count = is_crowded ? kept : outline.count;
    return outline;
}

static bool is_used(const tpi_arena_figures *arena) {
    return arena->usage.allocs || arena->site_count ||
           (TPI_LACKS(&arena->usage, allocs) && arena->flat_count);
}

static size_t lines_with(tpi_site_tree *t, site_folding folding) {
    size_t lines = 0;
    for (size_t i = 0; i < t->a->whole->arena_count && !t->a->pool.failed; i++) {
        if (!is_used(&t->a->whole->arenas[i]))
            continue;
        tpi_pool scratch = {0};
        tpi_site_tree_fill(t, &t->a->whole->arenas[i]);
        lines += outline_of(t, &scratch, folding).count;
        t->a->pool.failed |= scratch.failed;
        tpi_pool_release(&scratch);
    }
    return lines;
}

/* A log's sites are all that it says of memory, and are not a tree. */
static site_folding folding_that_fits(tpi_site_tree *t) {
    const tpi_profile *profile = t->a->whole;
    site_folding folding = {tpi_figure(t->a->options.threshold), 0};
    if (folding.threshold < 1 || profile->meta.from_log || lines_with(t, folding) <= MOST_LINES)
        return folding;
    for (size_t i = 0; i < profile->arena_count; i++)
        folding.largest =
            TPI_MAX(folding.largest, tpi_figure(profile->arenas[i].usage.peak_bytes.max));
    size_t fewest = lines_with(t, (site_folding){200, folding.largest});
    for (size_t lines = lines_with(t, folding); lines > MOST_LINES;) {
        site_folding higher = {tpi_higher_threshold(folding.threshold, HIGHEST_THRESHOLD),
                               folding.largest};
        if (higher.threshold <= 0 || (lines = lines_with(t, higher)) <= fewest)
            break;
        folding = higher;
    }
    return folding;
}

static void add_arena(tpi_site_tree *t, tpi_sheet *sheet, size_t row, site_folding folding,
                      bool with_sites) {
    tpi_analysis *a = t->a;
    tpi_site_tree_fill(t, &a->whole->arenas[row]);
    tpi_outline outline = outline_of(t, &a->pool, folding);
    for (size_t i = 0; i < outline.count && (with_sites || !i); i++) {
        const tpi_outline_row *place = &outline.places[i];
        const char *name = place->folded ? "Other" : tpi_chain_name(&a->pool, t->branches, place);
        tpi_line *line = tpi_line_add(a, sheet, name, i ? TPI_NONE : row);
        line->indent = place->indent;
        line->folded = place->folded;
        if (place->folded)
            fill_other(t, line, place);
        else
            fill_path(t, line, place->last);
        if (i == 0) {
            line->is_sampled = a->whole->arenas[row].estimated;
            tpi_line_peak_time(line, &a->whole->arenas[row]);
        }
    }
}

/* The largest first. A log gives no arena's peak, and keeps its order. */
static tpi_ranking rank_arenas(tpi_analysis *a) {
    const tpi_profile *profile = a->whole;
    tpi_branch *branches = TPI_NEW(&a->pool, tpi_branch, profile->arena_count);
    for (size_t i = 0; branches && i < profile->arena_count; i++) {
        const tpi_arena_figures *arena = &profile->arenas[i];
        double key = profile->meta.from_log ? (double)(profile->arena_count - i)
                                            : tpi_figure(arena->usage.peak_bytes.max);
        branches[i] = (tpi_branch){arena->name, TPI_NONE, is_used(arena) ? key : -1, 0};
    }
    return tpi_rank(&a->pool, branches, profile->arena_count, 0);
}

/* Where the program has no timers, the holders say all that its sites would. */
tpi_sheet tpi_analyse_sites(tpi_analysis *a) {
    tpi_site_tree t = tpi_site_tree_for(a);
    bool with_sites = !tpi_folds_without_timers(a);
    site_folding folding = with_sites ? folding_that_fits(&t) : (site_folding){0};
    tpi_sheet sheet = {.unit = TPI_BYTES,
                       .crowded_at = folding.largest > 0 ? folding.threshold : 0};
    tpi_ranking order = rank_arenas(a);
    for (size_t i = 0; i < order.count && !a->pool.failed; i++)
        add_arena(&t, &sheet, order.rows[i], folding, with_sites);
    tpi_sheet_draw(&sheet);
    return sheet;
}
