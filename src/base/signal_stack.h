/* A second stack for signal handlers, without which a stack overflow cannot be reported. */
#ifndef TPI_BASE_SIGNAL_STACK_H
#define TPI_BASE_SIGNAL_STACK_H

/* Gives the calling thread one, unless it has one. `*stack` is NULL, or one to use again. */
void tpi_signal_stack_install(void **stack);
/* Call on the same thread, before another uses `stack`. */
void tpi_signal_stack_remove(const void *stack);

/* Makes the call on a stack that has room for a report. A signal may land on a small thread, or on
 * the few kilobytes that a program set aside for its own handlers. Safe in a signal handler. */
void tpi_call_with_room(void (*call)(void *argument), void *argument);

#endif
