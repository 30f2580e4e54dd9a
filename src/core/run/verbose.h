/* tiny_profiler.verbose, in AMReX's words: a user of the hooks like any other. */
#ifndef TPI_RUN_VERBOSE_H
#define TPI_RUN_VERBOSE_H

#include <stdbool.h>

void tpi_verbose_switch(bool on);

#endif
