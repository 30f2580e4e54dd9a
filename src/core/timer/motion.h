/* Whether the timers move, and where each thread stands. Safe in a signal handler if `urgent`. */
#ifndef TPI_TIMER_MOTION_H
#define TPI_TIMER_MOTION_H

#include "base/memory.h"
#include "core/profile/stance.h"

/* Two readings differ in a mark if a timer of that sort has begun or ended in between. */
typedef struct tpi_timer_motion {
    uint64_t apart_mark;  /* those that have never had an MPI call inside, and the steps */
    uint64_t around_mark; /* those that have: they may be the body of a polling loop */
    uint64_t mpi_calls;
} tpi_timer_motion;

tpi_timer_motion tpi_timers_motion(bool urgent);

/* Lists the threads that have a timer open. Gives the ticks since the latest of their innermost
 * timers began, as far as that is known and they are no MPI calls; or INT64_MAX. */
int64_t tpi_timers_stand(tpi_pool *pool, tpi_stance *stance, bool urgent);

#endif
