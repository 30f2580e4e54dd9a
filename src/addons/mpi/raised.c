#include "addons/mpi/raised.h"

#include <stdbool.h>
#include <stddef.h>

#ifndef OPEN_MPI

TPI_THREAD_LOCAL int tpi_raised;

#define RELAYS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#define NAME(number) relay_##number,
#define DEFINE(number)                                                                             \
    static void relay_##number(void *handle, int *code, ...) {                                     \
        int error = *code;                                                                         \
        handlers[number](handle, code, NULL);                                                      \
        tpi_raised = error;                                                                        \
    }

static tpi_error_handler *handlers[8];
RELAYS(DEFINE)

tpi_error_handler *tpi_handler_relay(tpi_error_handler *own) {
    static tpi_error_handler *const relays[TPI_COUNT(handlers)] = {RELAYS(NAME)};
    for (size_t i = 0; own && i < TPI_COUNT(handlers); i++) {
        tpi_error_handler *held = NULL;
        if (__atomic_compare_exchange_n(handlers + i, &held, own, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE) ||
            held == own)
            return relays[i];
    }
    return own;
}

#endif
