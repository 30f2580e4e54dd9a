/* Adding one thread's nodes up by path. The caller holds tpi_tree_lock. */
#ifndef TPI_TIMER_TALLY_H
#define TPI_TIMER_TALLY_H

#include "core/timer/thread.h"

typedef enum tpi_tally_kind { TPI_TALLY_ENDED, TPI_TALLY_TOTAL } tpi_tally_kind;

/* Fills each path's `thread`; the top's `exclusive` becomes minus the thread's timed ticks.
 * `now` is as in tpi_node_ticks. Gives the nodes that it saw, for tpi_tally_spend. */
const tpi_node *tpi_tally_gather(const tpi_thread *thread, int64_t now);

/* Moves each path's `thread` into one of its tallies. Gives whether there was any call. */
bool tpi_tally_spend(const tpi_node *nodes, tpi_tally_kind kind);

#endif
