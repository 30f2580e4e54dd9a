/* What the timers themselves cost. */
#ifndef TPI_TIMER_COST_H
#define TPI_TIMER_COST_H

#include "core/timer/thread.h"

/* Measures each kind of call, as a run starts. Gives the ticks of a timed one. */
double tpi_costs_measure(void);

/* The rest needs tpi_tree_lock, but for a dying report. */

/* Keeps the cost of a thread that is ending. */
void tpi_costs_keep(const tpi_thread *thread);
void tpi_costs_forget(void);
/* The ticks of the thread that has paid most. */
double tpi_costs_ticks(void);

#endif
