#include "core/timer/tally.h"

#include "core/timer/drawn.h"
#include "core/timer/estimate.h"
#include "core/timer/measure.h"
#include "core/timer/takes.h"

tpi_sum *tpi_sum_of(tpi_sums sums, tp_path *path) {
    if (!sums.by_path)
        return path->depth && tpi_path_ended(path) ? &path->ended->ending : NULL;
    size_t slot = tpi_path_slot(sums.kept, path);
    return slot < sums.count ? &sums.by_path[slot] : NULL;
}

/* A timer's figures are taken from the one that really enclosed it, whatever was adopted. */
static const tpi_node *node_above(const tpi_node *node) {
    const tpi_node *outer = node->parent;
    while (outer->key & TPI_GRAFT && outer->parent)
        outer = outer->parent;
    return outer;
}

static tpi_sum *sum_above(tpi_sums sums, const tpi_node *node) {
    return tpi_sum_of(sums, node_above(node)->path);
}

static void add_estimate(void *sums, const tpi_node *node, int64_t ticks, int64_t error) {
    tpi_sum *own = tpi_sum_of(*(tpi_sums *)sums, node->path);
    tpi_sum *above = sum_above(*(tpi_sums *)sums, node);
    if (above)
        above->of[TPI_EXCLUSIVE] -= ticks;
    if (!own)
        return;
    own->of[TPI_INCLUSIVE] += node->is_repeat ? 0 : ticks;
    own->of[TPI_EXCLUSIVE] += ticks;
    own->error += error;
}

/* A metric that does not nest is known only where the children's calls were all measured. */
static void add_measured(tpi_sum *own, tpi_sum *above, const tpi_node *node,
                         const tpi_measured *measured) {
    own->measured_calls += measured->calls;
    own->unread |= measured->unread;
    for (int m = TPI_FIRST_FURTHER; m < TPI_METRIC_COUNT; m++) {
        if (!tpi_metrics[m].nests || !node->is_repeat)
            own->of[m] = TPI_METRIC_JOIN(m, own->of[m], measured->of[m]);
        if (tpi_metrics[m].nests)
            continue;
        above->of[m] -= measured->of[m];
        if (measured->calls < tpi_node_calls(node))
            above->unread |= 1U << m;
    }
}

/* The timers around it have scaled its time in their own way, and get the difference. */
static void add_take(tpi_sums sums, tpi_sum *own, const tpi_node *node, const tpi_take_scale *scale,
                     int64_t now) {
    const tpi_node *outer = node_above(node);
    int64_t ticks = tpi_take_scaled(node, node, scale, now);
    own->was_synchronized |= tpi_node_was_synchronized(node);
    own->of[TPI_SYNCHRONIZED] += node->is_repeat ? 0 : ticks;
    own->of[TPI_SYNCHRONIZED_OWN] += ticks;
    int64_t as_part = tpi_take_scaled(node, outer, scale, now);
    tpi_sum *above = tpi_sum_of(sums, outer->path);
    if (above)
        above->of[TPI_SYNCHRONIZED_OWN] -= as_part;
    for (; outer->name && ticks != as_part; outer = node_above(outer))
        if (!outer->is_repeat && (above = tpi_sum_of(sums, outer->path)))
            above->of[TPI_SYNCHRONIZED] += ticks - as_part;
}

/* Children are read before their parents, so on a running thread a parent never comes out the
 * shorter. */
const tpi_node *tpi_sum_nodes(const tpi_thread *thread, int64_t now, tpi_sums sums) {
    tpi_glance glance = {0};
    const tpi_take_scale scale = tpi_drawn_so_far();
    for (const tpi_node *node = TPI_ACQUIRE(thread->newest); node; node = node->older) {
        tpi_sum *own = tpi_sum_of(sums, node->path);
        int64_t ticks = tpi_node_ticks(node, now);
        if (own && node->key & TPI_GRAFT) {
            own->of[TPI_INCLUSIVE] += ticks;
            own->of[TPI_EXCLUSIVE] += ticks;
            continue;
        }
        tpi_sum *above = sum_above(sums, node), left_out = {0};
        own = own ? own : &left_out;
        above = above ? above : &left_out;
        own->calls += tpi_node_calls(node);
        own->of[TPI_INCLUSIVE] += node->is_repeat ? 0 : ticks;
        own->of[TPI_EXCLUSIVE] += ticks;
        above->of[TPI_EXCLUSIVE] -= ticks;
        tpi_measured measured = tpi_node_measured(thread, node, now, &glance);
        add_measured(own, above, node, &measured);
        if (scale.synchronized_steps)
            add_take(sums, own, node, &scale, now);
    }
    tpi_estimates_each(thread, now, add_estimate, &sums);
    return TPI_ACQUIRE(thread->newest); /* a node that has come meanwhile may have an estimate */
}

void tpi_sum_is_synchronized(tpi_sum *sum) {
    sum->was_synchronized = true;
    sum->of[TPI_SYNCHRONIZED] = sum->of[TPI_INCLUSIVE];
    sum->of[TPI_SYNCHRONIZED_OWN] = sum->of[TPI_EXCLUSIVE];
}

void tpi_tally_add(tpi_tally *tally, const tpi_sum *sum) {
    if (!sum->calls)
        return;
    for (int m = 0; m < TPI_METRIC_COUNT; m++) {
        if (m >= TPI_FIRST_FURTHER &&
            (tpi_is_synchronized_metric(m) ? !sum->was_synchronized : !sum->measured_calls))
            continue;
        int64_t value = TPI_MAX(sum->of[m], 0);
        tally->of[m].min = tpi_tally_threads(tally, m) ? TPI_MIN(tally->of[m].min, value) : value;
        tally->of[m].max = TPI_MAX(tally->of[m].max, value);
        tally->of[m].sum += (double)value;
    }
    tally->unread |= sum->measured_calls ? sum->unread & ~(unsigned)TPI_SYNCHRONIZED_METRICS : 0;
    tally->measured_calls += TPI_MIN(sum->measured_calls, sum->calls);
    tally->measured_threads += sum->measured_calls != 0;
    tally->synchronized_threads += sum->was_synchronized;
    tally->calls += sum->calls;
    tally->error = TPI_MAX(tally->error, sum->error);
    tally->threads++;
}
