/* Warnings about misused timers, each given once per run. */
#ifndef TPI_TIMER_WARNING_H
#define TPI_TIMER_WARNING_H

#include "core/timer/tree.h"

/* The row that takes the timers past a limit. */
#define TPI_FOLD_NAME "(over the limit)"

typedef enum tpi_limit { TPI_LIMIT_NAME, TPI_LIMIT_DEPTH, TPI_LIMIT_TIMERS } tpi_limit;

void tpi_warnings_start_run(void);
void tpi_warn_of_limit(tpi_limit limit, const char *name);
/* `ended` is ending while `inner`, which is inside it, is still open. */
void tpi_warn_of_open_inner(const tpi_node *ended, const tpi_node *inner);
/* `name` is not open; `current` is the thread's innermost node. */
void tpi_warn_of_stray_end(tpi_name *name, const tpi_node *current);

#endif
