/* How closely each node is looked at. A *watched* one has no timed_key, so the library sees how
 * long each of its calls is. That buys some of its next calls the right to be *measured*, if the
 * thread can pay. A short timer is left to the hot path once its thread makes too many watched
 * calls, and comes back when a review finds that it has grown. */
#ifndef TPI_TIMER_LEVEL_H
#define TPI_TIMER_LEVEL_H

#include "core/timer/thread.h"

/* A watched call costs about `call_ticks` more than one on the hot path. */
void tpi_levels_start(int64_t call_ticks);
/* For tests of the hot path: from now on, every node goes there after one call. */
void tpi_levels_stop(void);

/* The mean ticks of the latest calls of the caller's own node. */
void tpi_level_review(tpi_node *node, int64_t mean);

/* Around a timed call of a watched node, outside its clock reads. */
void tpi_level_begin(tpi_thread *thread, tpi_node *node);
void tpi_level_end(tpi_thread *thread, tpi_node *node, int64_t now);

#endif
