/* Entering and leaving a node while something else wants to know: hooks, the slow clock, a device
 * to synchronize, the node's level, the budget, the steps or OpenMP's workers. */
#ifndef TPI_TIMER_OBSERVE_H
#define TPI_TIMER_OBSERVE_H

#include "core/timer/thread.h"

void *tpi_enter_observed(tpi_thread *thread, tpi_node *node);
/* Gives the time of the end. */
int64_t tpi_leave_observed(tpi_thread *thread, tpi_node *node);

#endif
