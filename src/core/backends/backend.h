/* Back ends: other profilers that are sent every timer. */
#ifndef TPI_BACKENDS_BACKEND_H
#define TPI_BACKENDS_BACKEND_H

#include "tinyprof/hooks.h"

#include <stdbool.h>

/* Each finds its library and gives its hooks. NULL leaves the reason in tp_last_error. */
const tp_hooks *tpi_caliper_connect(void);
const tp_hooks *tpi_nvtx_connect(void);
/* Whether the process was started by a profiler that takes NVTX ranges. */
bool tpi_nvtx_has_tool(void);

/* Loads and starts a Kokkos tool. False leaves the reason in tp_last_error. With `own_thread_only`,
 * the tool is told of no other thread's timers. */
bool tpi_host_add(const char *path, bool own_thread_only);

/* Closes the regions that are open, and finalizes every tool. A forked child only forgets them. */
void tpi_host_finish(void);

#endif
