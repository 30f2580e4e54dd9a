/* The list of callbacks, and calling them. */
#ifndef TPI_HOOKS_HOOKS_H
#define TPI_HOOKS_HOOKS_H

#include "base/compiler.h"
#include "tinyprof/hooks.h"

#include <stdbool.h>
#include <stdint.h>

/* Reasons to leave a fast path, in one word so that one test covers them all. */
enum {
    TPI_DETOUR_TIMER_HOOKS = 1,
    TPI_DETOUR_SLOW_CLOCK = 2,
    TPI_DETOUR_SYNCHRONIZE = 4,
    TPI_DETOUR_HANDOVER = 8,
    TPI_DETOUR_STEP = 16, /* only ever a node's own */
    TPI_DETOUR_TIMERS = 31,
    TPI_DETOUR_MEMORY_HOOKS = 32
};
extern TPI_HIDDEN unsigned tpi_detours;
void tpi_detour_set(unsigned detour, bool on);

/* Hooks are called only between these two. `start` is the run's first tick. */
void tpi_hooks_start(int64_t start, bool memory);
void tpi_hooks_stop(void);

/* Gives a ticket for tpi_hooks_end, which then reaches only the sets that saw the begin. */
uint32_t tpi_hooks_begin(const char *name, int64_t now);
void tpi_hooks_end(const char *name, int64_t now, uint32_t ticket);
void tpi_hooks_alloc(const char *arena, const void *block, size_t bytes);
void tpi_hooks_free(const char *arena, const void *block, size_t bytes);

/* Counts a step, and calls its hooks. */
void tpi_hooks_step(void);
long tpi_hooks_steps(void);

/* How many sets have ever been added. */
uint32_t tpi_hooks_added(void);

/* The time that an event would have now. Events use the clock's rate as measured over its first
 * milliseconds; the correction is the factor to the best rate known by now. */
double tpi_hooks_now(void);
double tpi_hooks_time_correction(void);

#endif
