/* The stack of a call of malloc. */
#ifndef TPI_HEAP_STACK_H
#define TPI_HEAP_STACK_H

#include "core/arena/heap_host.h"

/* See tpi_heap_host. */
size_t tpi_stack_trace(const void *caller, const void *stack[TPI_HEAP_DEPTH]);
/* Notes the shared libraries of ours that are loaded now. One caller at a time. */
void tpi_stack_find_own_code(void);

#endif
