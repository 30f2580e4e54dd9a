/* Which of a program's arguments are its inputs file and its overrides, and warnings of those that
 * look like them but are not read. The caller holds the set's lock. */
#ifndef TPI_PARAMS_ARGUMENTS_H
#define TPI_PARAMS_ARGUMENTS_H

#include "core/params/keyset.h"

typedef struct tpi_arguments {
    const char *file; /* or NULL */
    char **words;
    int count;
} tpi_arguments;

tpi_arguments tpi_sort_arguments(tpi_keyset *table, int argc, char **argv);

#endif
