#include "command/callers/ways.h"

#include "base/error.h"
#include "base/sort.h"
#include "base/suggest.h"
#include "core/analysis/singles.h"

#include <string.h>

/* AMReX's names end in "()", which a shell makes awkward to type. */
static const char *name_in(const tpi_profile *profile, const char *typed) {
    const char *found = NULL;
    size_t length = strlen(typed);
    for (size_t i = 0; i < profile->timer_count; i++) {
        const char *name = profile->timers[i].name;
        if (strcmp(name, typed) == 0)
            return name;
        if (strncmp(name, typed, length) == 0 && strcmp(name + length, "()") == 0)
            found = name;
    }
    return found;
}

/* The nearest spelling, or else the longest timer whose name holds what was typed. Of a path, only
 * the end counts. */
static const char *name_meant(const tpi_profile *profile, const char *typed) {
    const char *slash = strrchr(typed, '/');
    tpi_suggestion nearest = {.typed = slash && slash[1] ? slash + 1 : typed};
    const tpi_timer *holder = NULL;
    for (size_t i = 0; i < profile->timer_count; i++) {
        const tpi_timer *timer = &profile->timers[i];
        tpi_suggest_offer(&nearest, timer->name);
        if (tpi_name_matches(timer->name, nearest.typed) &&
            (!holder || timer->inclusive.max > holder->inclusive.max))
            holder = timer;
    }
    return nearest.best ? nearest.best : holder ? holder->name : NULL;
}

static tp_status not_found(const tpi_profile *profile, const char *typed) {
    const char *meant = name_meant(profile, typed);
    if (meant)
        return TPI_FAIL(TP_NOT_FOUND, "the run has no timer '%s'; did you mean '%s'?", typed,
                        meant);
    return TPI_FAIL(TP_NOT_FOUND, "the run has no timer '%s'; --table flat lists them all", typed);
}

static size_t add_way(tpi_callers *c, const char *name, size_t callee) {
    size_t depth = callee == TPI_NONE ? 0 : c->ways[callee].depth + 1;
    TPI_APPEND(&c->pool, c->ways, c->count,
               (tpi_way){name, callee, TPI_NONE, TPI_NONE, .depth = depth});
    return c->pool.failed ? TPI_NONE : c->count - 1;
}

/* The top has a scope of its own in the index, since a timer may have any name. */
static size_t way_through(tpi_callers *c, tpi_index *index, size_t callee, const char *name) {
    size_t way = tpi_index_add(index, 2 * callee + !name, name ? name : "", c->count);
    c->pool.failed |= way == TPI_NONE;
    return way == c->count ? add_way(c, name, callee) : way;
}

static bool is_recursive(const tpi_profile *profile, const tpi_timer *timer) {
    for (size_t at = timer->parent; at != TPI_NONE; at = profile->timers[at].parent)
        if (profile->timers[at].calls && strcmp(profile->timers[at].name, timer->name) == 0)
            return true;
    return false;
}

static void add_calls(tpi_callers *c, tpi_index *index, const tpi_profile *profile,
                      const tpi_timer *timer, size_t depth) {
    bool is_inner = is_recursive(profile, timer);
    double calls = (double)timer->calls / (double)c->ranks;
    double seconds = is_inner ? 0 : tpi_mean_of_all(profile, timer, &timer->inclusive);
    size_t above = timer->parent;
    for (size_t at = 0; at != TPI_NONE;) {
        tpi_way *way = &c->ways[at];
        way->calls += calls;
        way->recursive_calls += is_inner ? calls : 0;
        way->seconds += seconds;
        way->is_estimate |= !is_inner && timer->error_seconds > 0;
        /* An inner call has no time to follow further. */
        if (at && (!way->name || way->depth == depth || is_inner))
            return;
        at = way_through(c, index, at, above == TPI_NONE ? NULL : profile->timers[above].name);
        above = above == TPI_NONE ? above : profile->timers[above].parent;
    }
}

static int least_first(const void *left, const void *right, const void *context) {
    const tpi_way *ways = context;
    size_t i = *(const size_t *)left, j = *(const size_t *)right;
    if (ways[i].seconds != ways[j].seconds)
        return ways[i].seconds < ways[j].seconds ? -1 : 1;
    if (ways[i].calls != ways[j].calls)
        return ways[i].calls < ways[j].calls ? -1 : 1;
    return i < j ? 1 : -1;
}

/* That every chain ends at the top is no news, unless other calls of the same chain go on. */
static void link_ways(tpi_callers *c) {
    size_t *order = TPI_NEW(&c->pool, size_t, c->count);
    if (!order)
        return;
    for (size_t i = 0; i < c->count; i++) {
        order[i] = i;
        c->ways[i].share = tpi_share(c->ways[i].seconds, c->ways[0].seconds);
    }
    tpi_sort(order + 1, c->count - 1, sizeof *order, least_first, c->ways);
    for (size_t i = 1; i < c->count; i++) {
        tpi_way *way = &c->ways[order[i]];
        way->next = c->ways[way->callee].first_caller;
        c->ways[way->callee].first_caller = order[i];
    }
    for (tpi_way *way = c->ways + 1; way < c->ways + c->count; way++)
        if (way->first_caller != TPI_NONE && !c->ways[way->first_caller].name &&
            c->ways[way->first_caller].next == TPI_NONE)
            way->first_caller = TPI_NONE;
}

tp_status tpi_callers_find(const tpi_profile *profile, const char *name, size_t depth,
                           tpi_callers **out) {
    if (profile->meta.from_log)
        return TPI_FAIL(TP_BAD_VALUE,
                        "a log holds no call tree, so it does not say who calls a timer; save a "
                        "profile with tinyprof run tiny_profiler.profile_file=run.json -- COMMAND");
    const char *found = name_in(profile, name);
    if (!found)
        return not_found(profile, name);
    tpi_callers c = {.ranks = TPI_MAX(profile->meta.ranks, 1U)};
    tpi_index index = {0};
    add_way(&c, found, TPI_NONE);
    for (size_t i = 0; i < profile->timer_count && !c.pool.failed; i++)
        if (profile->timers[i].calls && strcmp(profile->timers[i].name, found) == 0)
            add_calls(&c, &index, profile, &profile->timers[i], depth);
    tpi_index_release(&index);
    if (!c.pool.failed) {
        link_ways(&c);
        c.share_of_run = tpi_share(c.ways[0].seconds, profile->meta.seconds.avg);
    }
    *out = TPI_NEW(&c.pool, tpi_callers, 1);
    if (!*out || c.pool.failed) {
        tpi_pool_release(&c.pool);
        return TPI_FAIL(TP_NO_MEMORY, "out of memory");
    }
    **out = c;
    return TP_OK;
}

void tpi_callers_release(tpi_callers *callers) {
    tpi_pool pool = callers->pool;
    tpi_pool_release(&pool);
}
