/* The progress of a program that shows none of its own, since it has no timers and no MPI: it moves
 * whenever one of its threads, or of its descendants', runs at all. Safe in a signal handler. */
#ifndef TPI_RUN_SLEEPERS_H
#define TPI_RUN_SLEEPERS_H

#include "base/memory.h"
#include "core/profile/stance.h"

/* Two marks are equal only if all those threads have slept in between. */
uint64_t tpi_sleepers_mark(void);
/* Lists them. */
void tpi_sleepers_stand(tpi_pool *pool, tpi_stance *stance);

#endif
