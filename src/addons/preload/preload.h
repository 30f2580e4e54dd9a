/* What every part of the preload needs. */
#ifndef TPI_PRELOAD_PRELOAD_H
#define TPI_PRELOAD_PRELOAD_H

#include "core/run/addon.h"

#include <limits.h>

/* NULL if the core is of another release. It may be asked for before any constructor has run. */
const tpi_core *tpi_preload_core(void);
/* Finds an installed file by its path from this library's folder, so that an install can be moved.
 * False if it is not there. */
bool tpi_preload_find(char path[PATH_MAX], const char *name);
/* glibc's getenv, which we stand in front of. Allocators ask as they start, before dlsym works. */
char *tpi_preload_variable(const char *name);

#endif
