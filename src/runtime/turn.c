/* A lock that knows its holder, so that coming back in is noticed instead of waiting for ever. */
#include "base/clock.h"
#include "base/lock.h"
#include "base/process.h"
#include "runtime/run.h"

static long holder; /* a thread's id, or 0 */

tpi_turn tpi_turn_take(long milliseconds) {
    long self = tpi_thread_id();
    int64_t deadline = tpi_monotonic_nanoseconds() + milliseconds * 1000000;
    for (long seen = 0; !__atomic_compare_exchange_n(&holder, &seen, self, false, __ATOMIC_ACQUIRE,
                                                     __ATOMIC_RELAXED);
         seen = 0) {
        if (seen == self)
            return TPI_TURN_HELD_BY_CALLER;
        if (milliseconds >= 0 && tpi_monotonic_nanoseconds() >= deadline)
            return TPI_TURN_BUSY;
        tpi_sleep_microseconds(100);
    }
    return TPI_TURN_TAKEN;
}

void tpi_turn_end(void) {
    TPI_PUBLISH(holder, 0);
}
