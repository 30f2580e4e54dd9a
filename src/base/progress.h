/* How a watchdog tells a long report from one that is stuck. Safe in a signal handler. */
#ifndef TPI_BASE_PROGRESS_H
#define TPI_BASE_PROGRESS_H

#include "base/compiler.h"

#include <stddef.h>

/* NULL, or what this thread calls now and then while it gets work done. It leaves errno alone. */
extern TPI_HIDDEN TPI_THREAD_LOCAL void (*tpi_on_progress)(void);

void tpi_progress_count(void);

/* For the loops that a report spends its time in: one small step is done. */
static inline void tpi_progress(void) {
    if (TPI_UNLIKELY(tpi_on_progress))
        tpi_progress_count();
}

#endif
