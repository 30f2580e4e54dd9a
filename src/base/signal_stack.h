/* A second stack for signal handlers, without which a stack overflow cannot be reported. */
#ifndef TPI_BASE_SIGNAL_STACK_H
#define TPI_BASE_SIGNAL_STACK_H

/* Gives the calling thread one, unless it has one. `*stack` is NULL, or one to use again. */
void tpi_signal_stack_install(void **stack);
/* Call on the same thread, before another uses `stack`. */
void tpi_signal_stack_remove(const void *stack);

#endif
