#include "base/lock.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SPINS = 200, NAP_MICROSECONDS = 50, URGENT_NAPS = 200 };

TPI_THREAD_LOCAL int tpi_lock_depth;

#ifdef TPI_CHECKED
static TPI_THREAD_LOCAL int held[TPI_LOCK_RANKS];

void tpi_order_check(tpi_lock_rank rank) {
    int last = TPI_LOCK_RANKS - 1;
    while (last && !held[last])
        last--;
    bool may_repeat = held[TPI_LOCK_ARENAS];
    if (rank && (last < (int)rank || (last == (int)rank && may_repeat)))
        return;
    dprintf(STDERR_FILENO,
            "tinyprof: a lock of rank %d was taken after one of rank %d: see lock.h\n", (int)rank,
            last);
    abort();
}

/* Never below 0: a forked child also drops the locks of threads that it does not have. */
void tpi_order_count(tpi_lock_rank rank, int change) {
    held[rank] = TPI_MAX(held[rank] + change, 0);
}
#endif

void tpi_sleep_microseconds(long microseconds) {
    int saved = errno;
    struct timespec time = {microseconds / 1000000, microseconds % 1000000 * 1000};
    syscall(SYS_nanosleep, &time, NULL);
    errno = saved;
}

static bool spin(tpi_lock *lock) {
    for (int i = 0; i < SPINS; i++) {
        if (!TPI_LOAD(lock->held) && tpi_lock_try(lock))
            return true;
#if defined(__x86_64__)
        __builtin_ia32_pause();
#endif
    }
    return false;
}

bool tpi_lock_take_unless_stuck(tpi_lock *lock, bool urgent) {
    if (!urgent)
        tpi_order_check(lock->rank);
    for (int naps = 0; !spin(lock); naps += urgent) {
        if (naps == URGENT_NAPS)
            return false;
        tpi_sleep_microseconds(NAP_MICROSECONDS);
    }
    return true;
}
