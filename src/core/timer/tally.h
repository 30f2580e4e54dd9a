/* Adding one thread's nodes up by path, and then the threads. */
#ifndef TPI_TIMER_TALLY_H
#define TPI_TIMER_TALLY_H

#include "base/index.h"
#include "core/timer/thread.h"

/* A path's place in a snapshot's arrays: its number, unless only some are `kept`. */
static inline size_t tpi_path_slot(const tpi_index *kept, const tp_path *path) {
    return kept->count ? tpi_index_find(kept, path->number, "") : path->number;
}

/* Where each path's sum goes: into the first `count` items of `by_path`, which starts as zeros.
 * Only an ending thread, under tpi_tree_lock, has none and uses the paths' `ending`. */
typedef struct tpi_sums {
    tpi_sum *by_path;
    size_t count;
    const tpi_index *kept;
} tpi_sums;

/* NULL for a path that is newer than `sums`, or left out, as the top is for an ending thread. */
tpi_sum *tpi_sum_of(tpi_sums sums, tp_path *path);

/* Adds the thread's nodes to `sums`, and gives those that it saw. The top's exclusive time loses
 * all that the thread timed. `now` is as in tpi_node_ticks. */
const tpi_node *tpi_sum_nodes(const tpi_thread *thread, int64_t now, tpi_sums sums);
/* For a thread that lived within one synchronized step, and so needs no scaling. */
void tpi_sum_is_synchronized(tpi_sum *sum);

/* Adds one thread's sum, if it has any call. */
void tpi_tally_add(tpi_tally *tally, const tpi_sum *sum);

/* How many threads its figures of that metric are over. */
static inline uint64_t tpi_tally_threads(const tpi_tally *tally, int metric) {
    if (tpi_is_synchronized_metric(metric))
        return tally->synchronized_threads;
    return metric < TPI_FIRST_FURTHER ? tally->threads : tally->measured_threads;
}

#endif
