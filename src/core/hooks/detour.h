/* Reasons to leave a fast path, in one word so that one test covers them all. */
#ifndef TPI_HOOKS_DETOUR_H
#define TPI_HOOKS_DETOUR_H

#include "base/compiler.h"

#include <stdbool.h>

enum {
    TPI_DETOUR_TIMER_HOOKS = 1,
    TPI_DETOUR_SLOW_CLOCK = 2,
    TPI_DETOUR_SYNCHRONIZE = 4,
    TPI_DETOUR_HANDOVER = 8,
    TPI_DETOUR_TIMERS = 15,
    TPI_DETOUR_MEMORY_HOOKS = 16,
    TPI_DETOUR_OPENMP = 32,
    TPI_DETOUR_OFF = 64
};
extern TPI_HIDDEN unsigned tpi_detours;

/* Also keeps tp_private_on, which is what programs see of the word. */
void tpi_detour_set(unsigned detour, bool on);

#endif
