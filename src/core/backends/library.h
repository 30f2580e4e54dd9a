/* Loading libraries at run time. In a DL=0 build nothing is ever found.
 * It needs nothing else of the core, so the Kokkos tool links it too. */
#ifndef TPI_BACKENDS_LIBRARY_H
#define TPI_BACKENDS_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>

typedef void (*tpi_symbol)(void);

/* A library is never closed: tools write their output from destructors. NULL is the program, with
 * all that it links. A failure gives NULL, and a reason that lasts until the next call here. */
void *tpi_library_open(const char *name, const char **why);
bool tpi_library_is_loaded(const char *name);
/* NULL if there is no such symbol. */
tpi_symbol tpi_library_function(void *library, const char *name);

/* With DL=0, jemalloc calls this in place of dlsym. Finding nothing, it uses the pthread_create
 * that it was linked with. */
void *tpi_no_symbol(void *library, const char *name);

#endif
