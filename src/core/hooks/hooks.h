/* The list of callbacks, and calling them. */
#ifndef TPI_HOOKS_HOOKS_H
#define TPI_HOOKS_HOOKS_H

#include "core/hooks/detour.h"
#include "tinyprof/hooks.h"

#include <stdbool.h>
#include <stdint.h>

/* The `user` of a set whose time is the profiler's own cost. That of any other set is not. */
extern TPI_HIDDEN char tpi_own_hooks;

/* Hooks are called only between these two. `start` is the run's first tick. */
void tpi_hooks_start(int64_t start, bool memory);
void tpi_hooks_stop(void);

/* `notice` is called after TPI_DETOUR_MEMORY_HOOKS is set, and may take no lock. */
void tpi_hooks_announce_memory(void (*notice)(void));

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
