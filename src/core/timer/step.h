/* Where a step ends: at tp_step, and at the end of the step timer. */
#ifndef TPI_TIMER_STEP_H
#define TPI_TIMER_STEP_H

#include "core/timer/thread.h"

/* The timer whose end is a step: a name, or the end of a path. "" is none. */
void tpi_step_timer_set(const char *name);
bool tpi_step_timer_has_ended(void);

/* Takes a new timer's node off the hot path, if its end may be a step. */
void tpi_step_mark(tpi_node *node);
/* For such a node, when its call has ended. */
void tpi_step_timer_ended(const tpi_thread *thread, const tpi_node *node);

#endif
