/* A lock that knows its holder, so that coming back in is noticed instead of waiting for ever. */
#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/process.h"
#include "core/run/run.h"

#include <errno.h>
#include <pthread.h>

static long holder; /* a thread's id, or 0 */
/* The holder's own. Cancelled in a write, it would keep the turn for ever. */
static int cancel_state;

tpi_turn tpi_turn_take(long milliseconds) {
    long self = tpi_thread_id();
    if (milliseconds < 0 && TPI_LOAD(holder) != self)
        tpi_order_check(TPI_LOCK_TURN);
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
    tpi_order_count(TPI_LOCK_TURN, 1);
    int state = 0; /* apart, or ThreadSanitizer sees a race in a program that it instruments */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    cancel_state = state;
    return TPI_TURN_TAKEN;
}

void tpi_turn_end(void) {
    /* A forked child ends a turn that it may never have had. */
    if (TPI_LOAD(holder) == tpi_thread_id())
        pthread_setcancelstate(cancel_state, NULL);
    tpi_order_count(TPI_LOCK_TURN, -1);
    TPI_PUBLISH(holder, 0);
}

tp_status tpi_visit_enter(tpi_visit *visit) {
    static const char refusal[] = "tp_initialize, tp_flush and tp_finalize cannot be called from "
                                  "inside one another; ignored";
    if (tpi_turn_take(-1) != TPI_TURN_TAKEN)
        return tpi_complain(TP_BAD_CALL, refusal);
    visit->saved_errno = errno;
    feholdexcept(&visit->environment);
    return TP_OK;
}

tp_status tpi_visit_leave(const tpi_visit *visit, tp_status status) {
    fesetenv(&visit->environment);
    errno = visit->saved_errno;
    tpi_turn_end();
    return status;
}
