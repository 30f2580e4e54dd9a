/* Which timers are only counted. A thread earns credit as time passes, and pays for the clock reads
 * of each timer that comes up for review. When it is in debt, short timers change to counting: the
 * shorter, the sooner. */
#ifndef TPI_TIMER_BUDGET_H
#define TPI_TIMER_BUDGET_H

#include "core/timer/thread.h"

/* `share` of a thread's time may go to timed calls, of `call_ticks` each; 0 times every call.
 * Without `by_watcher`, the caller takes the samples. */
void tpi_budget_start(double share, double call_ticks, bool by_watcher);
void tpi_budget_stop(void);

/* For every TP_PRIVATE_REVIEW_PERIOD-th call of the caller's own node, before that begins. */
void tpi_review(tpi_thread *thread, tpi_node *node);

#endif
