#include "base/callout.h"

#include "base/lock.h"

#include <pthread.h>
#include <signal.h>

/* Stacks grow down. A call from inside a callback lies more than LEAST_FRAMES below the mark, and
 * no other stack is in use within SAME_STACK above it. Past READABLE, its stack may be unmapped. */
enum { LEAST_FRAMES = 64, SAME_STACK = 2 << 10, READABLE = 64 << 10 };
enum { SPINS = 400, NAP_MICROSECONDS = 50, NAPS_PER_MS = 10 };

static intptr_t height_above(const tpi_mark *call, tpi_mark *here) {
    return (intptr_t)here - (intptr_t)call;
}

__attribute__((no_sanitize_address)) bool tpi_call_was_left(const tpi_mark *call, tpi_mark *here) {
    intptr_t height = height_above(call, here);
    if (height >= -LEAST_FRAMES && height <= SAME_STACK)
        return true;
    for (int i = 0; height > -READABLE && height < READABLE && i < TPI_MARK_WORDS; i++)
        if (call->seal[i] != ~(uintptr_t)call)
            return true;
    return false;
}

static bool is_on_signal_stack(void) {
    stack_t stack;
    return sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_ONSTACK;
}

bool tpi_call_is_under_way(const tpi_mark *call, tpi_mark *here) {
    return (height_above(call, here) < 0 || is_on_signal_stack()) && !tpi_call_was_left(call, here);
}

void tpi_gate_enter(tpi_gate *gate, int patience_ms) {
    uintptr_t self = (uintptr_t)pthread_self();
    unsigned seen = TPI_LOAD(gate->entries);
    for (int spins = 0, naps = 0;; spins += spins < SPINS) {
        uintptr_t holder = TPI_LOAD(gate->holder);
        unsigned entries = TPI_LOAD(gate->entries);
        naps = entries == seen ? naps : 0;
        seen = entries;
        if (!holder || holder == self || naps >= patience_ms * NAPS_PER_MS) {
            if (__atomic_compare_exchange_n(&gate->holder, &holder, self, false, __ATOMIC_ACQUIRE,
                                            __ATOMIC_RELAXED))
                break;
            naps = 0;
        } else if (spins == SPINS) {
            tpi_sleep_microseconds(NAP_MICROSECONDS);
            naps++;
        }
    }
    TPI_BUMP(gate->entries, 1);
}

void tpi_gate_leave(tpi_gate *gate) {
    if (TPI_LOAD(gate->holder) == (uintptr_t)pthread_self())
        TPI_PUBLISH(gate->holder, 0);
}
