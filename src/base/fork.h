/* Holding locks across fork, in their order, so that the child finds what they guard whole. */
#ifndef TPI_BASE_FORK_H
#define TPI_BASE_FORK_H

#include "base/lock.h"

/* From now on fork holds `lock`, one for each rank. `take_more` and `drop_more` may be NULL; they
 * run under it, for locks that come and go. Call this before pthread_atfork, if a child's handler
 * needs a lock. */
void tpi_hold_at_fork(tpi_lock_rank rank, tpi_lock *lock, void (*take_more)(void),
                      void (*drop_more)(bool in_child));

#endif
