/* A second stack for signal handlers, without which a stack overflow cannot be reported. */
#ifndef TPI_BASE_SIGNAL_STACK_H
#define TPI_BASE_SIGNAL_STACK_H

#include <stdbool.h>

/* Gives the calling thread one, unless it has one. `*stack` is NULL, or one to use again. */
void tpi_signal_stack_install(void **stack);
/* Call on the same thread, before another uses `stack`. */
void tpi_signal_stack_remove(const void *stack);

/* Makes the call on a stack that has room for a report, from the reserve if need be. We may be on a
 * fibre, on a small thread, or on the few kilobytes that a program set aside for its own handlers.
 * Safe in a signal handler. */
void tpi_call_with_room(void (*call)(void *argument), void *argument);
/* Whether the caller is near the top of its thread's own stack, and that can still grow. */
bool tpi_stack_is_ordinary(void);

#endif
