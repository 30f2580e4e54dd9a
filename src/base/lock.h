/* A lock that a signal handler can try, and that fork can hold in any number; and the order in
 * which all locks are taken. */
#ifndef TPI_BASE_LOCK_H
#define TPI_BASE_LOCK_H

#include "base/compiler.h"

#include <stdbool.h>

/* A thread waits for a lock only if all that it holds stand higher up in this list, so no two
 * threads can wait for each other. Calls into the program are guarded as callout.h says instead.
 * A try or a timed take gives up, and may come in any order. */
typedef enum tpi_lock_rank {
    /* Starting, reporting and ending use everything else. The Kokkos add-on's two plain mutexes
     * come next. */
    TPI_LOCK_TURN = 1,
    /* fork's list of the locks that it takes, which all lie below. */
    TPI_LOCK_FORK,
    /* Held around malloc, which a program may have put on an arena. */
    TPI_LOCK_PARAMS,
    /* A step reads the arenas and the timers. */
    TPI_LOCK_SERIES,
    /* From all arenas down to the parts of one. Only the holder of the first may have several
     * locks of one rank, as fork does. */
    TPI_LOCK_ARENAS,
    TPI_LOCK_SUPPLIED_MEMORY,
    TPI_LOCK_LEDGER,
    TPI_LOCK_BATCH,
    TPI_LOCK_BLOCK_TABLE,
    TPI_LOCK_SPACE,
    TPI_LOCK_JEMALLOC_SPARES,
    /* These guard short lists, and their holders take no other lock. */
    TPI_LOCK_TIMER_TREE,
    TPI_LOCK_HOOKS,
    TPI_LOCK_TIMELINE,
    TPI_LOCK_STILLNESS,
    /* The MPI add-on: dropping a handle, or adopting a communicator, changes the list of them,
     * which clears old records. */
    TPI_LOCK_MPI_HANDLES,
    TPI_LOCK_MPI_ADOPTION,
    TPI_LOCK_MPI_COMMUNICATORS,
    TPI_LOCK_MPI_RECORD,
    TPI_LOCK_RANKS
} tpi_lock_rank;

/* Start one as TPI_LOCK_INIT(rank). Not recursive. */
typedef struct tpi_lock {
    int held;
#ifdef TPI_CHECKED
    tpi_lock_rank rank;
#endif
} tpi_lock;

/* Builds with TPI_CHECKED count what each thread holds, and abort at a wait that is out of
 * order. The shared MPI library counts its own locks apart. */
#ifdef TPI_CHECKED
#define TPI_LOCK_INIT(rank)                                                                        \
    { 0, rank }
void tpi_order_check(tpi_lock_rank rank);
void tpi_order_count(tpi_lock_rank rank, int change);
#else
#define TPI_LOCK_INIT(rank)                                                                        \
    { 0 }
#define tpi_order_check(rank) ((void)0)
#define tpi_order_count(rank, change) ((void)0)
#endif

/* How many locks this thread holds or is about to, an allocator's own included. */
extern TPI_HIDDEN TPI_THREAD_LOCAL int tpi_lock_depth;

static inline void tpi_lock_depth_add(int change) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    tpi_lock_depth += change;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* At the start of a public call: whether it comes from a signal handler, or an exit from one, that
 * has stopped this thread inside a lock. That lock may never be dropped. */
static inline bool tpi_was_interrupted(void) {
    return tpi_lock_depth > 0;
}

/* Takes the lock. If `urgent`, gives up after about 20 ms and returns false: a signal handler may
 * have interrupted the holder. */
bool tpi_lock_take_unless_stuck(tpi_lock *lock, bool urgent);

static inline bool tpi_lock_try(tpi_lock *lock) {
    tpi_lock_depth_add(1);
    bool taken = !__atomic_exchange_n(&lock->held, 1, __ATOMIC_ACQUIRE);
    if (!taken)
        tpi_lock_depth_add(-1);
    tpi_order_count(lock->rank, taken);
    return taken;
}

static inline void tpi_lock_take(tpi_lock *lock) {
    tpi_order_check(lock->rank);
    if (TPI_UNLIKELY(!tpi_lock_try(lock)))
        tpi_lock_take_unless_stuck(lock, false);
}

static inline void tpi_lock_drop(tpi_lock *lock) {
    tpi_order_count(lock->rank, -1);
    TPI_PUBLISH(lock->held, 0);
    tpi_lock_depth_add(-1);
}

/* Safe in a signal handler; leaves errno alone. No thread is cancelled here, since it may hold
 * another lock. */
void tpi_sleep_microseconds(long microseconds);

#endif
