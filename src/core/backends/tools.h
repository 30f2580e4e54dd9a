/* Starts and stops the tools and back ends that the user asked to listen to the hooks. */
#ifndef TPI_BACKENDS_TOOLS_H
#define TPI_BACKENDS_TOOLS_H

#include <stdbool.h>

/* `chosen` has a bit for each choice of tiny_profiler.backend. A failure changes tp_last_error, and
 * is a warning if this rank `speaks`. Tools stay loaded when one run replaces another. */
void tpi_tools_start(int chosen, bool main_thread_only, bool speaks);
/* Adds the NVTX back end, if a profiler is attached for it and it is not on yet. */
void tpi_tools_serve_nvtx(bool speaks);
/* Finalizes the tools. */
void tpi_tools_stop(void);

#endif
