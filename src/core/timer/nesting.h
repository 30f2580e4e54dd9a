/* The slow paths: a timer's first call, limits, wrong nesting and adoption. */
#ifndef TPI_TIMER_NESTING_H
#define TPI_TIMER_NESTING_H

#include "core/timer/thread.h"

/* These take any case. `slot` may be NULL. A begin gives the scope for tpi_end_scope_slowly. */
void *tpi_begin_slowly(unsigned *slot, const char *text);
void tpi_end_slowly(unsigned *slot, const char *text);
void tpi_end_scope_slowly(const void *scope);

/* Cuts short everything inside `outer`. */
void tpi_unwind_to(tpi_thread *thread, const tpi_node *outer);

#endif
