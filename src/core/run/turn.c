#include "core/run/turn.h"

#include "base/error.h"
#include "base/lock.h"
#include "base/process.h"
#include "core/signals/signals.h"

#include <errno.h>
#include <fenv.h>
#include <pthread.h>

static long holder;
/* The holder's own. Cancelled in a write, it would keep the turn for ever. */
static int cancel_state, saved_errno;
static fenv_t environment;

bool tpi_turn_take(long milliseconds) {
    if (!tpi_claim(&holder, milliseconds))
        return false;
    if (milliseconds < 0)
        tpi_order_check(TPI_LOCK_TURN);
    tpi_order_count(TPI_LOCK_TURN, 1);
    int state = 0; /* apart, or ThreadSanitizer sees a race in a program that it instruments */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    cancel_state = state;
    return true;
}

bool tpi_turn_is_mine(void) {
    return TPI_LOAD(holder) == tpi_thread_id();
}

bool tpi_turn_is_taken(void) {
    return TPI_LOAD(holder) != 0;
}

void tpi_turn_end(void) {
    /* A forked child ends a turn that it may never have had. */
    if (tpi_turn_is_mine())
        pthread_setcancelstate(cancel_state, NULL);
    tpi_order_count(TPI_LOCK_TURN, -1);
    TPI_PUBLISH(holder, 0);
}

bool tpi_turn_enter(void) {
    if (tpi_was_interrupted())
        return false;
    if (!tpi_turn_take(-1)) {
        tpi_complain(TP_BAD_CALL, "tp_initialize, tp_flush and tp_finalize cannot be called from "
                                  "inside one another; ignored");
        return false;
    }
    /* The report of a death goes first, and no other may follow it. */
    while (tpi_signals_death_is_near()) {
        tpi_turn_end();
        tpi_signals_await_death();
        tpi_turn_take(-1);
    }
    saved_errno = errno;
    feholdexcept(&environment);
    return true;
}

tp_status tpi_turn_leave(tp_status status) {
    fesetenv(&environment);
    errno = saved_errno;
    tpi_turn_end();
    return status;
}
