/* Entering and leaving a node, and the slow paths behind record.c. */
#ifndef TPI_TIMER_RECORD_H
#define TPI_TIMER_RECORD_H

#include "core/timer/openmp.h"
#include "core/timer/thread.h"

TPI_INLINE void tpi_step_into(tpi_thread *thread, tpi_node *node) {
    if (thread->role == TPI_ROLE_LEADER && !tpi_openmp_in_team())
        TPI_PUBLISH(tpi_fork_point.node, node);
    TPI_PUBLISH(thread->current, node);
}

TPI_INLINE void tpi_step_out(tpi_thread *thread, const tpi_node *node) {
    if (thread->role == TPI_ROLE_LEADER && TPI_LOAD(tpi_fork_point.node) == node)
        TPI_PUBLISH(tpi_fork_point.node, node->parent);
    TPI_PUBLISH(thread->current, node->parent);
}

/* These take any case: a new thread, name or path, hooks, limits and wrong nesting.
 * `slot` may be NULL. A begin gives the scope that tpi_end_scope_slowly takes. */
void *tpi_begin_slowly(unsigned *slot, const char *text);
void tpi_end_slowly(unsigned *slot, const char *text);
void tpi_end_scope_slowly(const void *scope);

/* With hooks, the slow clock or a device to synchronize. */
void *tpi_enter_observed(tpi_thread *thread, tpi_node *node);
void tpi_leave_observed(tpi_thread *thread, tpi_node *node);

#endif
