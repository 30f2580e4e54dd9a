#include "core/timer/estimate.h"

#include "base/clock.h"

#include <math.h>

/* 95 % of a normal distribution lies within this many standard deviations. */
#define Z 1.96

/* What one parent has to divide, and how to report it. */
typedef struct division {
    const tpi_estimate *parent;
    int64_t free, error; /* the latter is the parent's own */
    double scale;        /* below 1 if the children want more than there is */
    int64_t now;
    tpi_estimate_visit *visit;
    void *user;
} division;

typedef int64_t measure(const tpi_node *node, const division *d);

/* Over a node's timers, also those inside its grafts. */
static int64_t sum_over_children(const tpi_node *node, measure *of, const division *d) {
    int64_t sum = 0;
    uint32_t at = 0;
    for (const tpi_node *child; (child = tpi_map_next(&node->children, &at));)
        if (TPI_ACQUIRE(child->path))
            sum += child->key & TPI_GRAFT ? sum_over_children(child, of, d) : of(child, d);
    return sum;
}

static int64_t timed(const tpi_node *node, const division *d) {
    return tpi_node_ticks(node, d->now);
}

static bool was_counted(const tpi_node *node) {
    return tpi_estimate_of(node) && node->estimate->has_counted_calls;
}

/* Timed calls inside counted ones prove this much of the counted ones' time. */
static int64_t proven(const tpi_node *node, const division *d) {
    if (!was_counted(node))
        return 0;
    int64_t inside = sum_over_children(node, timed, d) + sum_over_children(node, proven, d);
    inside -= timed(node, d);
    return TPI_MAX(inside, 0);
}

uint64_t tpi_counted_calls(const tpi_node *node) {
    if (!was_counted(node))
        return 0;
    uint64_t calls = tpi_node_calls(node), timed_calls = TPI_LOAD(node->estimate->timed_calls);
    return calls - TPI_MIN(timed_calls, calls);
}

static double share_of(const tpi_node *node, const division *d) {
    return fmin((double)node->estimate->weight / (double)d->parent->free_weight, 1);
}

/* Beyond what is proven. With no sample at all, the calls are taken to be like the timed ones. */
static int64_t wanted(const tpi_node *node, const division *d) {
    if (!was_counted(node))
        return 0;
    double ticks = d->parent->free_weight
                       ? share_of(node, d) * (double)d->free
                       : (double)tpi_counted_calls(node) * (double)node->estimate->mean;
    return (int64_t)fmax(ticks - (double)proven(node, d), 0);
}

/* The further end of Wilson's interval for the share, which also holds near 0 and 1. Unequal
 * weights count as fewer samples. */
static int64_t error_of(const tpi_node *node, const division *d) {
    if (!d->parent->free_weight)
        return d->free + d->error;
    double weight = (double)d->parent->free_weight, share = share_of(node, d);
    double spread = Z * Z * d->parent->free_squares / (weight * weight);
    double bound =
        (spread * fabs(0.5 - share) + sqrt(spread * share * (1 - share) + spread * spread / 4)) /
        (1 + spread);
    return (int64_t)hypot(bound * (double)d->free, share * (double)d->error);
}

static void divide(const tpi_node *node, int64_t ticks, division d);

static void give_shares(const tpi_node *node, const division *d) {
    uint32_t at = 0;
    for (const tpi_node *child; (child = tpi_map_next(&node->children, &at));) {
        const tpi_estimate *own = tpi_estimate_of(child);
        if (!own)
            continue;
        division inner = *d;
        inner.error = 0;
        if (own->anchor) {
            divide(child, timed(own->anchor, d), inner);
        } else if (child->key & TPI_GRAFT) {
            give_shares(child, d);
        } else {
            int64_t more = proven(child, d) + (int64_t)(d->scale * (double)wanted(child, d));
            inner.error = own->has_counted_calls ? error_of(child, d) + 1 : 0;
            if (own->has_counted_calls)
                d->visit(d->user, child, more, inner.error);
            divide(child, timed(child, d) + more, inner);
        }
    }
}

static void divide(const tpi_node *node, int64_t ticks, division d) {
    d.parent = node->estimate;
    ticks -= sum_over_children(node, timed, &d) + d.parent->free_before;
    d.free = TPI_MAX(ticks, 0);
    double room = (double)(d.free - sum_over_children(node, proven, &d));
    double want = (double)sum_over_children(node, wanted, &d);
    d.scale = want > fmax(room, 0) ? fmax(room, 0) / want : 1;
    give_shares(node, &d);
}

void tpi_estimates_each(const tpi_thread *thread, int64_t now, tpi_estimate_visit *visit,
                        void *user) {
    if (!tpi_estimate_of(&thread->root))
        return;
    division d = {.now = now ? now : tpi_clock_now(), .visit = visit, .user = user};
    divide(&thread->root, timed(&thread->root, &d), d);
}

/* The anchor is pinned, so that its ticks are the whole of its time. */
static void find_anchor(tpi_thread *thread, tpi_node *graft) {
    tpi_node *anchor = tpi_fork_node();
    if (anchor->path != graft->path || anchor->key & TPI_GRAFT || !tpi_node_is_open(anchor))
        return;
    tpi_node_pin(anchor);
    graft->estimate->anchor = anchor;
    graft->estimate->next_anchored = thread->anchored;
    thread->anchored = graft;
}

bool tpi_estimates_begin(tpi_thread *thread, tpi_node *node) {
    if (tpi_estimate_of(node))
        return true;
    if (node->parent && !tpi_estimates_begin(thread, node->parent))
        return false;
    if (!node->estimate && !(node->estimate = TPI_NEW(&thread->pool, tpi_estimate, 1)))
        return false;
    tpi_estimate *estimate = node->estimate;
    *estimate = (tpi_estimate){0};
    const division d = {.now = tpi_clock_now()};
    if (node == &thread->root) /* from now on it is a timer that never ends */
        TPI_STORE(node->ticks, -d.now);
    else if (node == thread->idle)
        find_anchor(thread, node);
    estimate->free_before =
        timed(estimate->anchor ? estimate->anchor : node, &d) - sum_over_children(node, timed, &d);
    TPI_PUBLISH(node->has_estimate, true);
    return true;
}

void tpi_estimate_reset(const tpi_node *node) {
    tpi_estimate *estimate = tpi_estimate_of(node);
    if (!estimate)
        return;
    estimate->free_before = estimate->free_weight = estimate->weight = 0;
    estimate->free_squares = 0;
    TPI_STORE(estimate->timed_calls, 0);
    estimate->has_counted_calls = tpi_node_is_counted(node);
}
