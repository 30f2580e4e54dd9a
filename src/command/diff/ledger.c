#include "command/diff/ledger.h"

#include "core/analysis/singles.h"

#include <math.h>

/* Calls follow the steps if their factors are this close, as parts of the steps' change. */
#define IN_STEP 0.9

/* Entries among which time may have moved. */
typedef struct account {
    double gained, lost;
    size_t counts[TPI_SIDES], only[TPI_SIDES]; /* its entries that only that run has; the last */
} account;

static bool is_in_both(const tpi_timer_change *row) {
    return row->sides[TPI_BEFORE] && row->sides[TPI_AFTER];
}

static int only_side(const tpi_timer_change *row) {
    return row->sides[TPI_AFTER] ? TPI_AFTER : TPI_BEFORE;
}

static size_t parent_of(const tpi_comparison *c, size_t row) {
    return c->timers[row].parent == TPI_NONE ? c->timer_count : c->timers[row].parent;
}

static void find_namesakes(tpi_comparison *c, tpi_entry *entries) {
    tpi_index names = {0};
    for (size_t i = 0; i < c->timer_count; i++) {
        size_t first = tpi_index_add(&names, 0, c->timers[i].name, i);
        c->pool.failed |= first == TPI_NONE;
        entries[i].namesake = first == TPI_NONE ? i : first;
        for (int side = 0; side < TPI_SIDES; side++)
            entries[entries[i].namesake].is_named[side] |= c->timers[i].sides[side] != NULL;
    }
    tpi_index_release(&names);
}

/* A path's time is a mean over all threads. `flat` tells what main threads have of each name. */
static void fill_from_tree(tpi_comparison *c, tpi_entry *entries, int side) {
    const tpi_profile *run = c->options.runs[side];
    bool has_workers = run->meta.threads > run->meta.ranks && run->flat.count;
    double *in_tree = TPI_NEW(&c->pool, double, run->flat.count + 1);
    tpi_index names = {0};
    for (size_t i = 0; has_workers && i < run->flat.count; i++)
        c->pool.failed |= tpi_index_add(&names, 0, run->flat.rows[i].name, i) == TPI_NONE;
    for (size_t i = 0; in_tree && has_workers && i < run->timer_count; i++) {
        size_t name = tpi_index_find(&names, 0, run->timers[i].name);
        if (name != TPI_NONE)
            in_tree[name] += tpi_mean_of_all(run, &run->timers[i], &run->timers[i].exclusive);
    }
    for (size_t i = 0; in_tree && i < c->timer_count; i++) {
        const tpi_timer *timer = c->timers[i].sides[side];
        if (!timer)
            continue;
        size_t name = tpi_index_find(&names, 0, timer->name);
        double share = !has_workers ? 1
                       : name == TPI_NONE
                           ? 0
                           : tpi_quotient(run->flat.rows[name].exclusive.avg, in_tree[name]);
        entries[i].seconds[side] =
            tpi_mean_of_all(run, timer, &timer->exclusive) * tpi_figure(share);
    }
    tpi_index_release(&names);
    if (!c->options.subtree)
        entries[c->timer_count].seconds[side] = tpi_figure(run->meta.untimed_seconds.avg);
}

/* A log has the time of MPI calls in their callers, and its small timers in "Other". */
static void fill_from_table(const tpi_comparison *c, tpi_entry *entries, int side) {
    bool like_log = c->options.runs[!side]->meta.from_log;
    for (size_t i = 0; i < c->timer_count; i++) {
        const tpi_timer *row = c->timers[i].sides[side];
        bool is_known = !is_in_both(&c->timers[i]) || tpi_has_both(&c->timers[i].of[TPI_EXCLUSIVE]);
        if (row && is_known && !(like_log && row->is_mpi))
            entries[i].seconds[side] = tpi_figure(like_log && row->exclusive_with_mpi.measured
                                                      ? row->exclusive_with_mpi.avg
                                                      : row->exclusive.avg);
    }
    if (!c->options.subtree)
        entries[c->timer_count].seconds[side] =
            like_log ? 0 : tpi_figure(c->options.runs[side]->meta.untimed_seconds.avg);
}

static double within(double value, double one, double other) {
    return fmax(fmin(one, other), fmin(value, fmax(one, other)));
}

/* Start-up keeps its time, and whatever a step calls follows the steps, however its calls change.
 */
static double scale_of(const tpi_comparison *c, const tpi_entry *entries, size_t row,
                       double steps) {
    const tpi_timer_change *timer = &c->timers[row];
    double calls = tpi_calls_each(timer->sides[TPI_BEFORE]);
    if (timer->parent != TPI_NONE && entries[timer->parent].scale == steps)
        return steps;
    if (!is_in_both(timer) || calls <= 0)
        return calls >= (double)c->options.runs[TPI_BEFORE]->meta.steps ? steps : 1;
    double scale = within(tpi_calls_each(timer->sides[TPI_AFTER]) / calls, 1, steps);
    return (scale - 1) / (steps - 1) >= IN_STEP ? steps : scale;
}

static bool is_most_of_run(const tpi_comparison *c, size_t row) {
    const double *run = c->total.of[TPI_INCLUSIVE].sides;
    int longer = run[TPI_AFTER] > run[TPI_BEFORE];
    return row == c->timer_count ||
           c->timers[row].of[TPI_INCLUSIVE].sides[longer] > run[longer] / 2;
}

/* Nothing tells how much of its own time a timer around the loop spends in the steps. So any time
 * from the old one to the scaled one is as expected, unless it is all that could follow them. */
static void scale_to_steps(tpi_comparison *c, tpi_entry *entries) {
    const tpi_profile *const *runs = c->options.runs;
    double steps = (double)runs[TPI_AFTER]->meta.steps / (double)runs[TPI_BEFORE]->meta.steps;
    bool *holds_loop = TPI_NEW(&c->pool, bool, c->timer_count + 1);
    if (!holds_loop)
        return;
    for (size_t i = 0; i < c->timer_count; i++)
        entries[i].scale = scale_of(c, entries, i, steps);
    for (size_t i = c->timer_count; i--;)
        holds_loop[parent_of(c, i)] |= holds_loop[i] || entries[i].scale == steps;
    bool any_follows = holds_loop[c->timer_count] || c->options.subtree;
    for (size_t i = 0; i <= c->timer_count; i++) {
        tpi_entry *entry = &entries[i];
        double *before = &entry->seconds[TPI_BEFORE];
        if (!any_follows && is_most_of_run(c, i))
            entry->scale = steps;
        else if (*before > 0 && (holds_loop[i] || (c->options.by_name && is_most_of_run(c, i))))
            entry->scale = within(entry->seconds[TPI_AFTER] / *before, entry->scale, steps);
        *before *= entry->scale;
    }
}

/* `owners` gives each entry's account, or TPI_NONE. NULL if memory ran out. */
static account *accounts_of(tpi_comparison *c, const tpi_entry *entries, const size_t *owners) {
    account *accounts = TPI_NEW(&c->pool, account, c->timer_count + 1);
    for (size_t i = 0; accounts && i <= c->timer_count; i++) {
        if (owners[i] == TPI_NONE)
            continue;
        account *own = &accounts[owners[i]];
        own->gained += fmax(tpi_entry_change(&entries[i]), 0);
        own->lost += fmax(-tpi_entry_change(&entries[i]), 0);
        if (i < c->timer_count && !is_in_both(&c->timers[i])) {
            own->counts[only_side(&c->timers[i])]++;
            own->only[only_side(&c->timers[i])] = i;
        }
    }
    return accounts;
}

static void hand_over(tpi_entry *from, tpi_entry *to) {
    to->seconds[TPI_BEFORE] += from->seconds[TPI_BEFORE];
    from->seconds[TPI_BEFORE] = 0;
}

/* In an account in which a timer appeared or went, gains and losses are the same work, moved. */
static const account *settle(tpi_comparison *c, tpi_entry *entries, const size_t *owners) {
    const account *accounts = accounts_of(c, entries, owners);
    for (size_t i = 0; accounts && i <= c->timer_count; i++) {
        const account *own = owners[i] == TPI_NONE ? NULL : &accounts[owners[i]];
        double by = tpi_entry_change(&entries[i]);
        if (own && by != 0 && own->counts[TPI_BEFORE] + own->counts[TPI_AFTER])
            entries[i].seconds[TPI_BEFORE] +=
                by * (fmin(own->gained, own->lost) / (by > 0 ? own->gained : own->lost));
    }
    return accounts;
}

static void follow_moves(tpi_comparison *c, tpi_entry *entries, size_t *owners) {
    for (size_t i = 0; i < c->timer_count; i++)
        owners[i] = entries[i].namesake;
    const account *accounts = settle(c, entries, owners);
    for (size_t i = 0; accounts && i < c->timer_count; i++)
        if (!c->timers[i].sides[TPI_AFTER] && accounts[owners[i]].counts[TPI_AFTER])
            hand_over(&entries[i], &entries[accounts[owners[i]].only[TPI_AFTER]]);
}

static bool has_lone_name(const tpi_entry *entries, size_t row) {
    const bool *is_named = entries[entries[row].namesake].is_named;
    return !is_named[TPI_BEFORE] || !is_named[TPI_AFTER];
}

/* One name goes and one comes, in the same timer or, where there is no tree, with the same calls.
 */
static void follow_renames(tpi_comparison *c, tpi_entry *entries, size_t *owners) {
    tpi_index keys = {0};
    for (size_t i = 0; i < c->timer_count; i++) {
        const tpi_timer_change *row = &c->timers[i];
        owners[i] = has_lone_name(entries, i) ? parent_of(c, i) : TPI_NONE;
        if (owners[i] == TPI_NONE || !c->options.by_name)
            continue;
        double calls = tpi_calls_each(row->sides[only_side(row)]);
        calls *= row->sides[TPI_BEFORE] ? entries[i].scale : 1;
        owners[i] = tpi_index_add(&keys, (size_t)fmin(round(calls), 1e18), "", i);
        c->pool.failed |= owners[i] == TPI_NONE;
    }
    tpi_index_release(&keys);
    const account *accounts = accounts_of(c, entries, owners);
    for (size_t i = 0; accounts && i <= c->timer_count; i++) {
        const size_t *only = accounts[i].only;
        if (accounts[i].counts[TPI_BEFORE] != 1 || accounts[i].counts[TPI_AFTER] != 1)
            continue;
        /* In a table, a small timer may share the calls of a new one by chance. */
        double before = entries[only[TPI_BEFORE]].seconds[TPI_BEFORE];
        double after = entries[only[TPI_AFTER]].seconds[TPI_AFTER];
        if (c->options.by_name && fmin(before, after) < fmax(before, after) / 4)
            continue;
        entries[only[TPI_AFTER]].replaces = c->timers[only[TPI_BEFORE]].name;
        hand_over(&entries[only[TPI_BEFORE]], &entries[only[TPI_AFTER]]);
    }
}

/* A new timer may only wrap old code, whose time was that of the timer around it. */
static void follow_wrapping(tpi_comparison *c, tpi_entry *entries, size_t *owners) {
    owners[c->timer_count] = c->timer_count;
    for (size_t i = 0; i < c->timer_count; i++)
        owners[i] = is_in_both(&c->timers[i]) ? i : owners[parent_of(c, i)];
    for (size_t i = 0; i < c->timer_count; i++)
        if (!is_in_both(&c->timers[i]) && (!has_lone_name(entries, i) || entries[i].replaces))
            owners[i] = TPI_NONE;
    settle(c, entries, owners);
}

/* Only what a timer has beyond the whole of the other log's "Other" is surely a change. */
static void allow_for_other(const tpi_comparison *c, tpi_entry *entries) {
    for (size_t i = 0; i < c->timer_count; i++) {
        int side = only_side(&c->timers[i]);
        double *seconds = entries[i].seconds;
        if (c->timers[i].maybe_in_other && !entries[i].replaces)
            seconds[!side] = fmin(seconds[side], c->other_seconds[!side]);
    }
}

static double sum_before(const tpi_diff_ledger *ledger) {
    double sum = 0;
    for (size_t i = 0; i <= ledger->outside; i++)
        sum += ledger->entries[i].seconds[TPI_BEFORE];
    return sum;
}

tpi_diff_ledger tpi_ledger_of(tpi_comparison *c) {
    tpi_diff_ledger ledger = {TPI_NEW(&c->pool, tpi_entry, c->timer_count + 1), c->timer_count, 1};
    size_t *owners = TPI_NEW(&c->pool, size_t, c->timer_count + 1);
    tpi_entry *entries = ledger.entries;
    if (!entries || !owners)
        return (tpi_diff_ledger){0};
    for (size_t i = 0; i <= ledger.outside; i++)
        entries[i] = (tpi_entry){.scale = 1, .namesake = i};
    owners[ledger.outside] = TPI_NONE;
    find_namesakes(c, entries);
    for (int side = 0; side < TPI_SIDES; side++) {
        if (c->options.by_name)
            fill_from_table(c, entries, side);
        else
            fill_from_tree(c, entries, side);
    }
    double unscaled = sum_before(&ledger);
    if (c->allows_for_steps)
        scale_to_steps(c, entries);
    ledger.scale = unscaled > 0 ? sum_before(&ledger) / unscaled : 1;
    follow_moves(c, entries, owners);
    follow_renames(c, entries, owners);
    if (c->options.by_name)
        allow_for_other(c, entries);
    else
        follow_wrapping(c, entries, owners);
    return ledger;
}
