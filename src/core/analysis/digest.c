#include "core/analysis/digest.h"

#include "core/analysis/analysis.h"

#include <string.h>

/* A crowded tree leaves out what is under the threshold, and raises that to get down to the most.
 */
enum { CROWDED_ROWS = 20, MOST_ROWS = 32 };
/* However crowded it is, a timer with this share of the run keeps its row. */
#define HIGHEST_THRESHOLD 5.0
/* A timer of a chain has at least these parts of the time of its parent, and of the first. */
#define OF_PARENT 0.9
#define OF_FIRST 0.8

typedef struct timer_facts {
    double mean;                /* over all ranks */
    bool is_named;              /* by a finding */
    bool is_in_loop;            /* an ancestor was called several times */
    bool has_time;              /* it or a descendant was entered */
    bool is_covered, is_folded; /* by a row; by an "Other" row */
    size_t descendants;
    size_t largest;     /* child */
    double second_size; /* of its children */
    size_t first;       /* of its chain */
} timer_facts;

typedef struct digestion {
    tpi_analysis *a;
    const tpi_timer *timers;
    size_t count;
    tpi_branch *branches;
    timer_facts *facts;
    size_t *heirs;
} digestion;

static double calls_of(const tpi_timer *timer) {
    return tpi_calls_per_rank((double)timer->calls, timer->threads);
}

static void weigh(const digestion *d, bool is_flat) {
    const tpi_meta *meta = &d->a->whole->meta;
    for (size_t i = 0; i < d->count; i++) {
        const tpi_timer *t = &d->timers[i];
        uint64_t ranks = is_flat ? meta->ranks : t->ranks;
        double mean = tpi_figure(tpi_spread_over_all(t->inclusive, ranks, meta->ranks).avg);
        if (meta->partial && !t->inclusive.measured)
            mean = tpi_figure(t->exclusive.avg);
        d->facts[i] =
            (timer_facts){mean, .has_time = is_flat || t->calls || t->threads, .largest = TPI_NONE};
        d->heirs[i] = TPI_NONE;
        d->branches[i].key =
            tpi_sort_key(d->a->options.sort, tpi_calls_per_rank((double)t->calls, ranks), mean,
                         tpi_spread_over_all(t->exclusive, ranks, meta->ranks).avg);
        if (meta->from_log && strcmp(t->name, TPI_LOG_OTHER) == 0)
            d->branches[i].key = -1;
    }
}

/* A reader will look them up, and the time of a misnested one may be far too short. */
static void keep_findings(const digestion *d) {
    const tpi_profile *part = &d->a->part;
    for (size_t i = 0; i < part->finding_count; i++) {
        size_t timer = part->findings[i].timer;
        if (timer == TPI_NONE)
            continue;
        d->facts[timer].is_named = true;
        if (i < TPI_FINDINGS_SHOWN)
            d->branches[timer].size = __builtin_inf();
    }
}

static void compare_children(const digestion *d) {
    for (size_t i = d->count; i-- > 0;) {
        size_t parent = d->branches[i].parent;
        if (parent == TPI_NONE)
            continue;
        timer_facts *above = &d->facts[parent];
        size_t smaller = i;
        above->descendants += d->facts[i].descendants + 1;
        above->has_time |= d->facts[i].has_time;
        d->branches[parent].size = TPI_MAX(d->branches[parent].size, d->branches[i].size);
        if (above->largest == TPI_NONE || d->branches[i].size > d->branches[above->largest].size) {
            smaller = above->largest;
            above->largest = i;
        }
        if (smaller != TPI_NONE)
            above->second_size = TPI_MAX(above->second_size, d->branches[smaller].size);
    }
}

/* Whether the row of `child` says all that the row of `parent` would. */
static bool passes_down(const digestion *d, size_t parent, size_t child, bool is_crowded) {
    const tpi_timer *outer = &d->timers[parent], *inner = &d->timers[child];
    const timer_facts *facts = &d->facts[parent];
    double smallest = tpi_smallest_seconds(d->a);
    if (facts->is_named || facts->second_size >= smallest)
        return false;
    size_t beside = facts->descendants - d->facts[child].descendants - 1;
    if (!is_crowded &&
        (beside > 1 || tpi_share_of_run(d->a, facts->second_size) >= TPI_LEAST_PRINTED_SHARE))
        return false;
    if (!outer->calls && !outer->threads)
        return true;
    /* The outermost loop's calls are the run's steps. */
    if (!facts->is_in_loop && calls_of(outer) > 1 && calls_of(outer) != calls_of(inner))
        return false;
    double first = d->facts[facts->first].mean, last = d->facts[child].mean;
    double own = TPI_MAX(tpi_figure(outer->exclusive.max),
                         tpi_figure(outer->metrics[TPI_SYNCHRONIZED_OWN].max));
    return outer->threads == inner->threads && own < smallest && first - last < smallest &&
           last >= OF_PARENT * facts->mean && last >= OF_FIRST * first;
}

static void find_chains(const digestion *d, bool is_crowded) {
    for (size_t i = 0; i < d->count; i++) {
        size_t parent = d->branches[i].parent;
        d->heirs[i] = TPI_NONE;
        d->facts[i].first = i;
        if (parent == TPI_NONE)
            continue;
        const timer_facts *above = &d->facts[parent];
        d->facts[i].is_in_loop = above->is_in_loop || calls_of(&d->timers[parent]) > 1;
        if (above->largest != i || !passes_down(d, parent, i, is_crowded))
            continue;
        d->heirs[parent] = i;
        d->facts[i].first = d->timers[parent].calls ? above->first : i;
    }
}

/* A crowded tree has no room for what is left over, unless that is large. */
static bool is_worth_a_row(const digestion *d, const tpi_outline_row *row, bool is_only_child,
                           double smallest, bool is_crowded) {
    double mean = 0, bound = 0;
    bool has_time = false, is_named = false;
    for (size_t i = 0; i < row->count; i++) {
        mean += d->facts[row->branches[i]].mean;
        bound += tpi_figure(d->timers[row->branches[i]].error_seconds);
        has_time |= d->facts[row->branches[i]].has_time;
        is_named |= d->facts[row->branches[i]].is_named;
    }
    if (!has_time)
        return false;
    if (!row->folded && d->branches[*row->branches].size >= smallest)
        return true;
    if (is_crowded)
        return mean >= tpi_smallest_seconds(d->a) && (!row->folded || !is_only_child) &&
               (mean >= smallest || !row->indent.depth);
    return d->count == 1 || is_named ||
           tpi_share_of_run(d->a, mean + bound) >= TPI_LEAST_PRINTED_SHARE;
}

static tpi_outline outline_at(const digestion *d, tpi_pool *pool, double threshold,
                              bool is_crowded) {
    double smallest = tpi_figure(d->a->whole->meta.seconds.max) * tpi_figure(threshold) / 100;
    tpi_outline outline = tpi_outline_chained(pool, d->branches, d->count, smallest, 1, d->heirs);
    size_t kept = 0;
    for (size_t i = 0, depth_before = 0; i < outline.count; i++) {
        tpi_outline_row row = outline.places[i];
        if (is_worth_a_row(d, &row, row.indent.depth > depth_before, smallest, is_crowded))
            outline.places[kept++] = row;
        depth_before = row.indent.depth;
    }
    outline.count = kept;
    return outline;
}

static size_t crowded_rows_at(const digestion *d, double threshold) {
    tpi_pool scratch = {0};
    size_t rows = outline_at(d, &scratch, threshold, true).count;
    d->a->pool.failed |= scratch.failed;
    tpi_pool_release(&scratch);
    return rows;
}

/* Many timers of one size all fold at once, and are then better left as they are. */
static double threshold_that_fits(const digestion *d) {
    double threshold = d->a->options.threshold;
    for (size_t rows = crowded_rows_at(d, threshold); rows > MOST_ROWS;) {
        double higher = tpi_higher_threshold(threshold, HIGHEST_THRESHOLD);
        if (higher <= 0 || (rows = crowded_rows_at(d, higher)) < MOST_ROWS / 4)
            break;
        threshold = higher;
    }
    return threshold;
}

static tpi_ranking find_left_out(const digestion *d, tpi_outline outline) {
    tpi_ranking left_out = {TPI_NEW(&d->a->pool, size_t, d->count), 0};
    for (const tpi_outline_row *row = outline.places; row < outline.places + outline.count; row++) {
        for (size_t i = 0; row->folded && i < row->count; i++)
            d->facts[row->branches[i]].is_folded = true;
        for (size_t i = *row->branches; !row->folded && i != TPI_NONE; i = d->heirs[i])
            d->facts[i].is_covered = true;
    }
    for (size_t i = 0; left_out.rows && i < d->count; i++) {
        size_t parent = d->branches[i].parent;
        d->facts[i].is_folded |= parent != TPI_NONE && d->facts[parent].is_folded;
        if (d->timers[i].calls && !d->facts[i].is_covered && !d->facts[i].is_folded)
            left_out.rows[left_out.count++] = i;
    }
    return left_out;
}

tpi_digest tpi_digest_timers(tpi_analysis *a, const tpi_flat *flat) {
    const tpi_timer *timers = flat ? flat->rows : a->part.timers;
    size_t count = flat ? flat->count : a->part.timer_count;
    const digestion d = {a,
                         timers,
                         count,
                         tpi_timer_branches(&a->pool, timers, count, flat, a->options.sort),
                         TPI_NEW(&a->pool, timer_facts, count),
                         TPI_NEW(&a->pool, size_t, count)};
    if (!d.branches || !d.facts || !d.heirs)
        return (tpi_digest){0};
    double threshold = a->options.threshold;
    weigh(&d, flat);
    if (!flat)
        keep_findings(&d);
    compare_children(&d);
    if (threshold > 0)
        find_chains(&d, false);
    tpi_digest digest = {d.branches, .outline = outline_at(&d, &a->pool, threshold, false)};
    if (digest.outline.count > CROWDED_ROWS && threshold >= 1 && !a->whole->meta.from_log) {
        find_chains(&d, true);
        digest.crowded_at = threshold_that_fits(&d);
        digest.outline = outline_at(&d, &a->pool, digest.crowded_at, true);
    }
    if (threshold > 0 && !a->pool.failed)
        digest.left_out = find_left_out(&d, digest.outline);
    return digest;
}
