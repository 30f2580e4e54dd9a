#include "base/lock.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SPINS = 200, NAP_MICROSECONDS = 50, URGENT_NAPS = 200 };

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

void tpi_lock_wait(tpi_lock *lock) {
    while (!spin(lock))
        tpi_sleep_microseconds(NAP_MICROSECONDS);
}

bool tpi_lock_take_unless_stuck(tpi_lock *lock, bool urgent) {
    for (int naps = 0; !spin(lock); naps += urgent) {
        if (naps == URGENT_NAPS)
            return false;
        tpi_sleep_microseconds(NAP_MICROSECONDS);
    }
    return true;
}
