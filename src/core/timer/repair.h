/* Ends that do not match the innermost timer: giving the right time where it can be known. */
#ifndef TPI_TIMER_REPAIR_H
#define TPI_TIMER_REPAIR_H

#include "core/timer/thread.h"

/* Leaves the innermost node, though its own end has not come here. */
void tpi_cut_short(tpi_thread *thread);
/* Leaves the innermost timers whose scopes have ended on other threads. */
void tpi_catch_up(tpi_thread *thread);
/* Whether another thread has ended the node's scope; if so, when. It then forgets that. */
int64_t tpi_take_handover(tpi_thread *thread, tpi_node *node);

/* The end of a timer that is not open on this thread. */
void tpi_end_absent_name(tpi_thread *thread, tpi_name *name);
void tpi_end_absent_scope(tpi_thread *thread, const void *scope);

#endif
