/* A lock that a signal handler can try, and that fork can hold in any number. */
#ifndef TPI_BASE_LOCK_H
#define TPI_BASE_LOCK_H

#include "base/compiler.h"

#include <stdbool.h>

/* All zeros is unlocked. Not recursive. */
typedef struct tpi_lock {
    int held;
} tpi_lock;

void tpi_lock_wait(tpi_lock *lock);

static inline bool tpi_lock_try(tpi_lock *lock) {
    return !__atomic_exchange_n(&lock->held, 1, __ATOMIC_ACQUIRE);
}

static inline void tpi_lock_take(tpi_lock *lock) {
    if (TPI_UNLIKELY(!tpi_lock_try(lock)))
        tpi_lock_wait(lock);
}

static inline void tpi_lock_drop(tpi_lock *lock) {
    TPI_PUBLISH(lock->held, 0);
}

/* Takes the lock. If `urgent`, gives up after about 20 ms and returns false: a signal handler may
 * have interrupted the holder. */
bool tpi_lock_take_unless_stuck(tpi_lock *lock, bool urgent);

/* Safe in a signal handler; leaves errno alone. No thread is cancelled here, since it may hold
 * another lock. */
void tpi_sleep_microseconds(long microseconds);

#endif
