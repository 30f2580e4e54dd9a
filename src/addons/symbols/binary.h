/* Finds the very build of a program or library that ran, and opens it with libdw. */
#ifndef TPI_SYMBOLS_BINARY_H
#define TPI_SYMBOLS_BINARY_H

#include "base/memory.h"

#include <elfutils/libdwfl.h>

typedef struct tpi_binary {
    const char *path, *build_id;
    tpi_pool *pool; /* for all that is said of it */
    Dwfl *session;
    Dwfl_Module *module; /* its addresses are those of the file */
    struct tpi_unit_range *units;
    size_t unit_count;
    bool has_read_units;
} tpi_binary;

/* Tries its path, the `running` program, which may have been replaced there, and its name in the
 * working folder. With no build id it takes only the first, if that is older than `start_time`. */
bool tpi_binary_open(tpi_binary *binary, const char *running, long long start_time);

#endif
