#include "core/timer/tally.h"

#include "core/timer/estimate.h"

tpi_sum *tpi_sum_of(tpi_sums sums, tp_path *path) {
    if (!sums.by_path)
        return &path->ending;
    size_t slot = tpi_path_slot(sums.kept, path);
    return slot < sums.count ? &sums.by_path[slot] : NULL;
}

int64_t tpi_read_total(const tpi_thread *thread, const tpi_node *node, int metric) {
    int64_t total = TPI_LOAD(tpi_node_metric(node, metric)->value), reading = 0;
    bool is_open = tpi_node_is_open(node);
    if (is_open)
        reading = thread == tpi_self ? tpi_metrics[metric].read() : -1;
    if (reading < 0 || TPI_LOAD(node->unread) >> metric & 1)
        return -1;
    return TPI_METRIC_JOIN(metric, total, reading);
}

static int64_t counted_total(const tpi_thread *thread, const tpi_node *node, int metric) {
    int64_t total = metric < TPI_FIRST_READ ? -1 : tpi_read_total(thread, node, metric);
    return total < 0 ? total : tpi_tare_read(&tpi_node_metric(node, metric)->tare, total);
}

/* A timer's figures are taken from the one that really enclosed it, whatever was adopted. */
static tpi_sum *sum_above(tpi_sums sums, const tpi_node *node) {
    const tpi_node *outer = node->parent;
    while (outer->key & TPI_GRAFT && outer->parent)
        outer = outer->parent;
    return tpi_sum_of(sums, outer->path);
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

/* Children are read before their parents, so on a running thread a parent never comes out the
 * shorter. */
const tpi_node *tpi_sum_nodes(const tpi_thread *thread, int64_t now, tpi_sums sums) {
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
        for (int m = 0; m < TPI_METRIC_COUNT; m++) {
            int64_t value = m < TPI_FIRST_FURTHER ? ticks : counted_total(thread, node, m);
            if (value < 0)
                own->unread |= 1U << m;
            else if (!tpi_metrics[m].nests || !node->is_repeat)
                own->of[m] = TPI_METRIC_JOIN(m, own->of[m], value);
            if (value > 0 && !tpi_metrics[m].nests)
                above->of[m] -= value;
        }
    }
    tpi_estimates_each(thread, now, add_estimate, &sums);
    return TPI_ACQUIRE(thread->newest); /* a node that has come meanwhile may have an estimate */
}

void tpi_tally_add(tpi_tally *tally, const tpi_sum *sum) {
    if (!sum->calls)
        return;
    for (int m = 0; m < TPI_METRIC_COUNT; m++) {
        int64_t value = TPI_MAX(sum->of[m], 0);
        tally->of[m].min = tally->threads ? TPI_MIN(tally->of[m].min, value) : value;
        tally->of[m].max = TPI_MAX(tally->of[m].max, value);
        tally->of[m].sum += (double)value;
    }
    tally->unread |= sum->unread;
    tally->calls += sum->calls;
    tally->error = TPI_MAX(tally->error, sum->error);
    tally->threads++;
}
