#include "core/timer/tally.h"

/* Children are read before their parents, so on a running thread a parent never comes out the
 * shorter. */
const tpi_node *tpi_tally_gather(const tpi_thread *thread, int64_t now) {
    const tpi_node *nodes = TPI_ACQUIRE(thread->newest);
    for (const tpi_node *node = nodes; node; node = node->older) {
        if (node->key & TPI_GRAFT)
            continue;
        int64_t ticks = tpi_node_ticks(node, now);
        node->path->thread.calls += TPI_LOAD(node->calls);
        node->path->thread.inclusive += node->is_repeat ? 0 : ticks;
        node->path->thread.exclusive += ticks;
        /* The time is taken from the timer that really enclosed it, whatever was adopted. */
        const tpi_node *outer = node->parent;
        while (outer->key & TPI_GRAFT && outer->parent)
            outer = outer->parent;
        outer->path->thread.exclusive -= ticks;
    }
    return nodes;
}

static void widen(tpi_tick_spread *spread, int64_t ticks, bool first) {
    ticks = TPI_MAX(ticks, 0);
    spread->min = first ? ticks : TPI_MIN(spread->min, ticks);
    spread->max = TPI_MAX(spread->max, ticks);
    spread->sum += (double)ticks;
}

bool tpi_tally_spend(const tpi_node *nodes, tpi_tally_kind kind) {
    bool any = false;
    for (const tpi_node *node = nodes; node; node = node->older) {
        tp_path *path = node->path;
        tpi_tally *tally = kind == TPI_TALLY_ENDED ? &path->ended : &path->total;
        if (path->thread.calls) {
            widen(&tally->inclusive, path->thread.inclusive, !tally->threads);
            widen(&tally->exclusive, path->thread.exclusive, !tally->threads);
            tally->calls += path->thread.calls;
            tally->threads++;
            any = true;
        }
        memset(&path->thread, 0, sizeof path->thread);
    }
    tpi_top.thread.exclusive = 0;
    return any;
}
